import click


@click.command()
@click.argument("name")
@click.password_option(help="Asked for when left out, which keeps it from the shell's history.")
def account(name: str, password: str) -> None:
    """Make an administrator's account, or reset an account's password."""
    from earmark.home import start_django

    start_django()
    from django.contrib.auth.models import User
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from earmark_analysis.errors import InputError

    known = User.objects.filter(username=name).first()
    user = known or User(username=name, is_staff=True, is_superuser=True)
    user.set_password(password)
    try:
        validate_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.save()
    click.echo(f"Reset the password of '{name}'." if known else f"Made the account '{name}'.")
