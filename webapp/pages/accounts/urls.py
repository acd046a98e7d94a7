from django.contrib.auth.views import LogoutView
from django.urls import path

from webapp.pages.accounts import joining, passwords, team

urlpatterns = [
    path("sign-in/", joining.sign_in, name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("first-account/<str:token>/", joining.first_account, name="first_account"),
    path("join/<str:invitation_token>/", joining.invitation, name="invitation"),
    path("password/", passwords.ChangePassword.as_view(), name="change_password"),
    path("password/forgot/", passwords.forgot_password, name="forgot_password"),
    path(
        "password/<str:uidb64>/<str:token>/", passwords.NewPassword.as_view(), name="new_password"
    ),
    path("teams/", team.own_team, name="own_team"),
    path("teams/new/", team.new_team, name="new_team"),
    path("teams/<int:team_id>/", team.team_page, name="team"),
    path("teams/<int:team_id>/leave/", team.leave, name="leave_team"),
    path("teams/<int:team_id>/members/<int:member_id>/", team.change_member, name="member"),
    path(
        "teams/<int:team_id>/invitations/<slug:invitation_id>/revoke/",
        team.revoke_invitation,
        name="revoke_invitation",
    ),
]
