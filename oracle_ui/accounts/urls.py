from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from oracle_ui.accounts import views
from oracle_ui.accounts.forms import SignInForm

urlpatterns = [
    path("sign-in/", LoginView.as_view(form_class=SignInForm, template_name="accounts/sign_in.html"), name="sign-in"),
    # Someone who has signed out in another tab must not be asked to sign in first.
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("welcome/<slug:secret>/", views.password_link, name="password-link"),
    path("account/", views.account, name="account"),
    path("account/tokens/<int:token_id>/revoke/", views.revoke_token, name="revoke-token"),
]
