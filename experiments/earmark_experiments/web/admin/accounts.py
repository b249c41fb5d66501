"""Django's own pages for accounts, less the groups and permissions that Earmark does not use."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.forms import UserChangeForm, UserCreationForm
from django.contrib.auth.models import Group, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from earmark_analysis.errors import InputError, listing
from earmark_experiments.apps.accounts.access import experimenter
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.types.digest import digest
from earmark_experiments.services.accounts import leaving
from earmark_experiments.web.admin.pages import show, text_in
from earmark_experiments.web.admin.stale import GONE


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    #: The account as the page showed it, so that a stale page cannot give back what was taken.
    seen = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        user = self.instance
        facts = user.username, user.email, user.is_active, user.is_superuser
        self.initial["seen"] = digest(ascii(facts))

    def clean(self) -> dict[str, Any] | None:
        asked = self.cleaned_data
        if asked.get("seen") and asked["seen"] != self.initial["seen"]:
            raise forms.ValidationError(
                "This account has been changed since the page was opened. Open it again."
            )
        if not (asked.get("is_active") and asked.get("is_superuser")):
            try:
                leaving.require_another_administrator(self.instance)
            except InputError as error:
                raise forms.ValidationError(str(error)) from None
        return super().clean()


class AccountAdmin(UserAdmin):  # type: ignore[type-arg]
    actions = None
    list_display = ("username", "email", "administrator", "is_active", "last_login")
    list_filter = search_fields = filter_horizontal = ()
    fieldsets = (
        (None, {"fields": ("username", "password", "email", "is_active", "is_superuser", "seen")}),
    )
    form = AccountForm
    add_form = UserCreationForm
    add_fieldsets = ((None, {"fields": ("username", "password1", "password2", "is_superuser")}),)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Accounts"})

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "is_superuser":
            kwargs |= {
                "label": "Administrator",
                "help_text": "Makes accounts, and sees every study.",
            }
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    @admin.display(boolean=True)
    def administrator(self, user: User) -> bool:
        return user.is_superuser

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # Listeners have no accounts, so every account is an experimenter's.
        obj.is_staff = True
        super().save_model(request, obj, form, change)
        if not obj.is_active and (orphans := leaving.studies_owned_alone(obj)):
            text = f"No owner of {_titles(orphans)} can log in now. Choose one under Sharing."
            messages.warning(request, text)

    def response_change(self, request: HttpRequest, obj: User) -> HttpResponse:
        reply = super().response_change(request, obj)
        has_stepped_down = obj == request.user and not (obj.is_superuser and obj.is_active)
        return redirect("studies") if has_stepped_down else reply

    def delete_view(
        self, request: HttpRequest, object_id: str, extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_delete_permission(request):
            raise PermissionDenied
        account = self.get_object(request, object_id)
        if account is None:
            messages.error(request, GONE)
            return redirect("admin:auth_user_changelist")
        try:
            if request.method == "POST":
                return _delete(request, account)
            with transaction.atomic():
                leaving.require_another_administrator(account)
        except InputError as error:
            messages.error(request, str(error))
            if request.method != "POST":
                return redirect("admin:auth_user_change", account.pk)
            return redirect(request.path)
        return show(
            request,
            "delete_account",
            title=f"Delete the account of {account}",
            account=account,
            analyses=account.runs.count(),
            orphans=leaving.studies_owned_alone(account),
            heirs=User.objects.filter(is_active=True).exclude(pk=account.pk).order_by("username"),
        )


def _delete(request: HttpRequest, account: User) -> HttpResponse:
    user, heir = experimenter(request), text_in(request, "heir")
    is_own = account == user
    handed_over = leaving.delete_account(account, heir, user.username)
    news = f" {heir} now owns {_titles(handed_over)}." if handed_over else ""
    messages.success(request, f"The account of {account} is deleted.{news}")
    return redirect("admin:login" if is_own else "admin:auth_user_changelist")


def _titles(studies: list[Study]) -> str:
    return listing([f"“{study}”" for study in studies])


def register() -> None:
    admin.site.unregister([Group, User])
    admin.site.register(User, AccountAdmin)
