from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from oracle_ui.accounts.forms import NewAccountForm
from oracle_ui.accounts.views import dead_link, sign_in_as
from oracle_ui.api import validated
from oracle_ui.datasets import members
from oracle_ui.datasets.access import dataset_page, render_for
from oracle_ui.datasets.models import Can, Invitation, Membership, Role
from oracle_ui.datasets.serializers import RoleChoice
from oracle_ui.pages import keep_for_next_view, showing_refusals, take_kept


@dataset_page(Can.MANAGE)
def people(request: HttpRequest, member: Membership) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            role = validated(RoleChoice, request.POST)["role"]
            link = request.build_absolute_uri(members.invite(member, role))
            keep_for_next_view(request, {"role": role, "link": link})
        return redirect("people", member.dataset_id)
    invited = take_kept(request)
    return render_for(
        request,
        member,
        "datasets/people.html",
        invited=invited,
        chosen_role=invited["role"] if invited else Role.EXPERT,
        roles=Role.choices,
        members=member.dataset.members.select_related("user").order_by("id"),
        invitations=Invitation.objects.unexpired().filter(dataset=member.dataset).order_by("id"),
    )


@require_POST
@dataset_page(Can.MANAGE)
def change_member(request: HttpRequest, member: Membership, member_id: int) -> HttpResponse:
    other = get_object_or_404(member.dataset.members, id=member_id)
    with showing_refusals(request):
        if "remove" in request.POST:
            members.remove(member, other)
            messages.success(request, f"{other.user} is no longer a member. Their answers stay.")
        else:
            members.change_role(member, other, **validated(RoleChoice, request.POST))
            messages.success(request, f"{other.user} is now an {other.role}.")
        if other.user_id == member.user_id:
            return redirect("datasets")
    return redirect("people", member.dataset_id)


@require_POST
@dataset_page(Can.MANAGE)
def revoke_invitation(request: HttpRequest, member: Membership, invitation_id: int) -> HttpResponse:
    get_object_or_404(member.dataset.invitations, id=invitation_id).delete()
    messages.success(request, "That link no longer works.")
    return redirect("people", member.dataset_id)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    if (invitation := Invitation.objects.opened_by(secret)) is None:
        return dead_link(request)
    user, form = request.user, NewAccountForm(request.POST or None)
    # An admin who tries out a link must not use it up.
    already_member = user.is_authenticated and invitation.dataset.members.filter(user=user).exists()
    if request.method == "POST" and not already_member and (user.is_authenticated or form.is_valid()):
        with showing_refusals(request):
            if user.is_authenticated:
                member = members.join(invitation, user)
            else:
                member = members.join_with_new_account(invitation, form)
                sign_in_as(request, member.user)
            return redirect(members.first_page(member))
    context = {"invitation": invitation, "form": form, "already_member": already_member}
    return render(request, "datasets/join.html", context)
