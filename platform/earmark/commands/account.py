import click


@click.command()
@click.argument("name")
@click.password_option(help="Asked for when left out, which keeps it from the shell's history.")
@click.option("--administrator", is_flag=True, help="May make accounts, and sees every study.")
def account(name: str, password: str, administrator: bool) -> None:
    """Make an account, or reset its password. The first one is an administrator's."""
    from earmark.home import start_django

    start_django()
    from axes.utils import reset
    from django.contrib.auth.models import User
    from django.contrib.auth.password_validation import validate_password
    from django.core.exceptions import ValidationError

    from earmark_analysis.errors import InputError

    known = User.objects.filter(username=name).first()
    user = known or User(username=name, is_staff=True)
    user.is_superuser |= administrator or not User.objects.filter(is_superuser=True).exists()
    user.set_password(password)
    try:
        validate_password(password)
        user.full_clean()
    except ValidationError as error:
        raise InputError(" ".join(error.messages)) from None
    user.save()
    reset(username=name)
    made = f"Made the {'administrator' if user.is_superuser else 'account'} '{name}'."
    click.echo(f"Reset the password of '{name}'." if known else made)
