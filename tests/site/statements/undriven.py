"""The public functions of `webapp.actions` that no write of the machine names, by the reason."""

UNDRIVEN = {
    "The frame that every action runs in.": """
        core.is_acting core.locked core.event_action core.team_action core.fresh core.differing
        core.edit
    """,
    "They only read.": """
        course.shown_point credentials.credentials_beyond deletion.due erasure.own_clips
        erasure.still_shown erasure.races_that_filmed footage.uploaded_clip
        footage.unplaced_folders impact.of_deleting_runner impact.of_moving_runner
        keys.require_still_owner places.stays_when_renamed
        impact.of_removing_point impact.of_deleting_race links.shared_clips models.analysis_of
        models.borrowers publishing.published_states races.shown_like retention.races_due
        retention.failed_deletions runners.counterparts teams.check_role_change
        teams.open_invitations verdicts.camera_of weights.awaiting_better_weights
    """,
    "Steps of a driven action, of a job that the machine runs, or of its rebuild.": """
        models.delete_and_unpin places.place_after_edit places.follow_point places.hand_on_links
        deletion.replace_damaged models.delete_models publishing.drop_cached_pages
        rebuilding.rebuild_footage rebuilding.save_opinion rebuilding.apply_statements
        cameras.clocks_kept studies.forget_other_race studies.redo_studies times.set_video_time
        times.suspend_video_time times.rebuild_timing
    """,
    "It derives again for code that wrote rows itself, and says nothing.": "times.times_changed",
    "Another way into a driven action.": """
        deletion.purge_deleted links.link_all_runners links.revoke_all_runners races.create_event
        races.create_race_and_event stations.apply_all_inboxes times.type_time
        uploads.store_upload uploads.store_if_quick uploads.store_uploads drops.set_non_starter
    """,
    "It makes another event, and changes nothing in this one.": "next_year.copy_event",
    "They start or stop jobs, and say nothing about a race.": """
        footage.cancel_clips links.request_blurring models.train_again operations.retry_jobs
    """,
    "They say who may see or do what, and nothing is derived from that.": """
        keys.hold_race keys.create_key keys.use_key keys.revoke_key links.link_volunteer
        links.revoke_volunteer operations.note_download publishing.publish publishing.unpublish
        publishing.publish_event cameras.set_public
        subscriptions.subscribe subscriptions.change subscriptions.unsubscribe
        subscriptions.send_again teams.create_team teams.create_first_account teams.rename_team
        teams.set_role teams.invite teams.revoke_invitation teams.accept links.link_all_stations
    """,
    "They need an exporter's posts; see tests/site/feeds.": """
        feeds.open_feed feeds.revoke_feed feeds.note_post feeds.store_passings feeds.set_mat
        feeds.set_chips stations.accept_passings
    """,
    "They need a camera's stream; see tests/site/live.": """
        live.live_camera live.report_trouble live.dismiss live.accept_view live.add_piece
        live.join_later live.tidy_takes live_times.follow_live_matches
    """,
    "They need days to pass; see tests/site/sharing/test_deleting_footage.py.": """
        operations.confirm_date retention.keep_footage_until retention.queue_due_deletions
        retention.delete_expired_footage
    """,
    "They need real embeddings; see tests/site/analysis.": """
        studies.start_study studies.resume_study studies.cancel_study studies.discard_study
        weights.choose_weights weights.begin_analysis weights.move_up weights.advance_move
        team_models.trainings team_models.add_model team_models.upload_model
        team_models.teaching_recipe team_models.train_team_model team_models.drop_training
        team_models.hand_on_trainings
        team_models.delete_team_model
    """,
}
