from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from oracle_ui.accounts import services
from oracle_ui.accounts.authentication import signed_in
from oracle_ui.accounts.forms import ChangePasswordForm, NewAccountForm, TokenForm
from oracle_ui.accounts.models import PasswordLink, User
from oracle_ui.pages import keep_for_next_view, showing_refusals, take_kept


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


def dead_link(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)


@login_not_required
def password_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = PasswordLink.objects.opened_by(secret)
    if link is None or (link.user is None and not services.needs_first_admin()):
        return dead_link(request)
    form = SetPasswordForm(link.user, request.POST or None) if link.user else NewAccountForm(request.POST or None)
    if form.is_valid():
        with showing_refusals(request):
            if isinstance(form, NewAccountForm):
                sign_in_as(request, services.create_first_admin(link, form))
            else:
                sign_in_as(request, services.set_password(link, form))
            return redirect("datasets")
    return render(request, "accounts/password_link.html", {"form": form, "link": link})


def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    password_form = ChangePasswordForm(user, request.POST if "old_password" in request.POST else None)
    password_form.fields["old_password"].widget.attrs.pop("autofocus")
    if password_form.is_valid():
        update_session_auth_hash(request, services.change_password(password_form))
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("account")
    token_form = TokenForm(request.POST if "name" in request.POST else None)
    if token_form.is_valid():
        name = token_form.cleaned_data["name"]
        keep_for_next_view(request, {"name": name, "secret": services.create_token(user, name)})
        return redirect("account")
    context = {
        "password_form": password_form,
        "token_form": token_form,
        "new_token": take_kept(request),
        "tokens": user.tokens.order_by("id"),
    }
    return render(request, "accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in(request).tokens, id=token_id).delete()
    messages.success(request, "The token no longer works.")
    return redirect("account")
