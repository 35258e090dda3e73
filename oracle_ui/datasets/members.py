"""Inviting people to a dataset, and their roles in it."""

from django.contrib.auth.forms import BaseUserCreationForm
from django.db import transaction
from django.urls import reverse

from oracle_ui.accounts.models import PasswordLink, User
from oracle_ui.accounts.services import create_account, password_link, revoke_tokens_and_sign_on, use_up
from oracle_ui.datasets.changes import locked, log
from oracle_ui.datasets.models import Dataset, Invitation, Membership, Role
from oracle_ui.errors import InvalidInput


@transaction.atomic
def invite(member: Membership, role: str) -> str:
    """Return the path of a link that lets one person join."""
    log(member, "invited", f"an {role}")
    return reverse("join", args=[Invitation.issue(dataset=member.dataset, role=role, invited_by=member.user)])


@transaction.atomic
def join(invitation: Invitation, user: User) -> Membership:
    use_up(invitation)
    return _admit(invitation, user)


@transaction.atomic
def join_with_new_account(invitation: Invitation, form: "BaseUserCreationForm[User]") -> Membership:
    use_up(invitation)
    return _admit(invitation, create_account(form))


def _admit(invitation: Invitation, user: User) -> Membership:
    member, _ = invitation.dataset.members.get_or_create(user=user, defaults={"role": invitation.role})
    log(member, "joined", f"as an {member.role}, invited by {invitation.invited_by}")
    return member


def first_page(member: Membership) -> str:
    return reverse("answer" if member.role == Role.EXPERT else "overview", args=[member.dataset_id])


def change_role(member: Membership, other: Membership, role: str) -> None:
    with locked(member.dataset) as dataset:
        before = other.role
        other.role = role
        other.save()
        _check_admins(dataset)
        if role != before:
            log(member, "changed", f"{other.user} from an {before} to an {role}")


def remove(member: Membership, other: Membership) -> None:
    """Their answers stay; withdrawing those is a step of its own."""
    with locked(member.dataset) as dataset:
        other.delete()
        _check_admins(dataset)
        log(member, "removed", str(other.user))


def _check_admins(dataset: Dataset) -> None:
    admins = dataset.members.filter(role=Role.ADMIN).values("user")
    if not admins.exists():
        raise InvalidInput("A dataset needs an admin. Make someone else one first.")
    # A former admin must not get back in with a link that they kept.
    dataset.invitations.exclude(invited_by__in=admins).delete()


@transaction.atomic
def disable_user(user: User) -> None:
    """Close every way in. Sessions end with the password; answers and memberships stay."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    revoke_tokens_and_sign_on(user)
    PasswordLink.objects.filter(user=user).delete()
    Invitation.objects.filter(invited_by=user).delete()


@transaction.atomic
def reset_user(user: User) -> str:
    """Return the path of a link that is now the only way in, since the account may be in someone else's hands."""
    disable_user(user)
    return password_link(user)
