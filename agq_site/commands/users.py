import click

from agq_site.commands.install import address, existing_install, opened_install


@click.group()
def user() -> None:
    """Add people, help them back in, or shut them out."""


@user.command()
@click.argument("name")
@click.option("--admin", is_flag=True, help="Let them upload datasets.")
def add(name: str, admin: bool) -> None:
    """Add a user, and print a one-time link that sets their password."""
    with opened_install():
        from oracle_ui.accounts.services import add_user, password_link

        added = add_user(name, admin=admin)
        click.echo(f"Added {added}. This link sets their password, once:\n{address()}{password_link(added)}")


@user.command()
@click.argument("name")
def reset(name: str) -> None:
    """End every way into an account, and print a one-time link that sets a new password and lifts a lock-out."""
    with existing_install():
        from oracle_ui.accounts.services import find_user
        from oracle_ui.datasets.members import reset_user

        link = reset_user(find_user(name))
        click.echo(f"The password, sessions, tokens, invitations and single sign-on of {name} have ended.")
        click.echo(f"This link sets a new password, once:\n{address()}{link}")


@user.command()
@click.argument("name")
def disable(name: str) -> None:
    """End a user's sessions, password, tokens and single sign-on. Their answers stay; `reset` lets them back in."""
    with existing_install():
        from oracle_ui.accounts.services import find_user
        from oracle_ui.datasets.members import disable_user

        disable_user(find_user(name))
        click.echo(f"{name} can no longer sign in.")


@click.command()
@click.argument("name")
def token(name: str) -> None:
    """Print a new API token for a user."""
    with existing_install():
        from oracle_ui.accounts.services import create_token, find_user

        secret = create_token(find_user(name), "Made with agq token")
        click.echo("Send this as “Authorization: Token …”. It can't be shown again.", err=True)
        click.echo(secret)
