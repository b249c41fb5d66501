"""The player's own words, to which each paradigm adds. A `{name}` is filled in by the player."""

from earmark_frontend.translation import gettext_noop as _

WORDS = {
    "title": _("Listening test"),
    "unknown": _("There is no study at this link"),
    "unknown_text": _("It may not have opened yet. Please check the link that you were sent."),
    "no_script": _("This listening test needs JavaScript. Please turn it on, and reload the page."),
    "too_old": _("This browser is too old for the test"),
    "too_old_text": _(
        "Please update it, or open this link in another browser or on another device."
    ),
    "welcome": _("Please find a quiet place, and wear headphones if you have them."),
    "duration": _("The test takes about {minutes} min."),
    "consent": _("Your answers are stored as you give them, and are used for research."),
    "agree": _("I agree to take part"),
    "start": _("Start"),
    "continue": _("Continue"),
    "next": _("Next"),
    "back": _("Welcome back"),
    "back_text": _("This test was begun in this browser. Continue if that was you."),
    "back_elsewhere": _("You have begun this test already. It goes on where you left off."),
    "newcomer": _("I am a new listener"),
    "earlier": _("Back to the earlier listener's test"),
    "full": _("All places are taken"),
    "full_text": _("Thank you for coming. A place may open up, so do try again a little later."),
    "wait": _("More places may open soon"),
    "wait_text": _("Please keep this page open. It will go on by itself."),
    "closed": _("This study has closed"),
    "closed_text": _("Thank you for your interest. It is not taking new listeners."),
    "study_paused": _("This study is paused"),
    "study_paused_text": _("It is not taking new listeners just now. Please try again later."),
    "invitation": _("This study is by invitation"),
    "invitation_text": _("Please open the personal link that you were sent, in full."),
    "refused": _("This link does not work"),
    "refused_text": _(
        "It may be incomplete, or hold a placeholder instead of your id. Please open the study "
        "again from where you were invited."
    ),
    "no_participant": _("Your participant id is missing"),
    "no_participant_text": _(
        "Please open this study from the site that recruited you. If you are only previewing it "
        "there, accept it first."
    ),
    "not_yet": _("An earlier session comes first"),
    "not_yet_text": _("Please finish the earlier session, and then open this link again."),
    "took_part": _("You have taken part before"),
    "took_part_text": _("Thank you. This study needs listeners who did not take an earlier one."),
    "repeated": _("You have taken part before"),
    "repeated_text": _(
        "This study can be taken only once. If you were not paid or credited the first time, "
        "please write to the researchers."
    ),
    "reworded": _("The consent text has changed"),
    "reworded_text": _("Please read it again."),
    "retry": _("Try again"),
    "sound": _("Check your sound"),
    "sound_text": _("Play the chime and set a comfortable volume. Then leave the volume as it is."),
    "sound_play": _("Play the chime"),
    "sound_heard": _("I hear it clearly"),
    "sound_help": _("Nothing? Check the volume, the mute switch and your headphones."),
    "sound_paused": _("The sound is paused. Tap anywhere to go on."),
    "progress": _("{position} of {total}"),
    "next_part": _("Next part"),
    "instructions": _("Instructions"),
    "break": _("Time for a break"),
    "break_text": _("Rest your ears for a few minutes. Your answers are saved as you go."),
    "clip": _("Clip"),
    "first": _("First"),
    "second": _("Second"),
    "reference": _("Reference"),
    "listen": _("Listen…"),
    "listen_again": _("Listen again"),
    "your_answer": _("Your answer"),
    "choose": _("Choose an answer."),
    "keys": _("Choose an answer, or press its key. Press R to listen again."),
    "keys_once": _("Choose an answer, or press its key."),
    "comment": _("Add a comment"),
    "comment_text": _("This is optional. Write it before you answer."),
    "replays_left": _("{count} left"),
    "undo": _("Undo last answer"),
    "speeded": _("Each trial plays once. Please answer as quickly as you can."),
    "deadline": _("You have {seconds} s for each answer."),
    "speeded_keys": _("Keep your fingers on these keys. Press one of them to go on."),
    "missed": _("Time ran out"),
    "missed_text": _("Please answer a little sooner."),
    "slide": _("Choose a place on each line. Then go on."),
    "not_rated": _("Not rated yet"),
    "examples": _("Examples"),
    "practice": _("Practice"),
    "right": _("Right"),
    "nearly_right": _("Nearly right"),
    "wrong": _("Not right"),
    "given": _("Your answer was: {given}"),
    "feedback": _("The expected answer was: {expected}"),
    "pause": _("Pause"),
    "paused": _("Paused"),
    "paused_text": _(
        "Your answers are saved as you go. To go on later, open the same link in this browser."
    ),
    "shortcuts": _("Keyboard shortcuts"),
    "report": _("Report this clip as broken"),
    "reported": _("Thank you. The researchers will see your report."),
    "withdraw": _("Withdraw from the study"),
    "withdraw_text": _("This ends your part, and erases all your answers. It cannot be undone."),
    "erase": _("Erase my answers"),
    "cancel": _("Cancel"),
    "erase_failed": _(
        "The server did not confirm that anything was erased. Please check your connection, and "
        "try again."
    ),
    "forbidden_text": _(
        "Please withdraw in the browser that you began in, or ask the researchers."
    ),
    "loading": _("Loading…"),
    "loading_text": _("The next clips are on their way."),
    "saving": _("Saving your answers…"),
    "saving_text": _("Please keep this page open for a moment."),
    "offline": _("The server cannot be reached. Your answers are kept, and we keep trying."),
    "audio_failed": _(
        "A clip could not be loaded. We keep trying. Under Pause, you can report it."
    ),
    "audio_advice": _(
        "Please check your connection. If other pages load, report this clip, and open the same "
        "link again later."
    ),
    "elsewhere": _("The test is open in another tab"),
    "elsewhere_text": _("You can close this one. None of your answers is lost."),
    "answered": _("The test has gone on elsewhere"),
    "answered_text": _(
        "You have answered on another device or in another tab. Where you answered twice, only "
        "the first answer to arrive was saved."
    ),
    "not_saved": _("An answer was not saved"),
    "not_saved_text": _(
        "The server could not accept it, so you will be asked again. If this keeps happening, "
        "please tell the researchers."
    ),
    "removed": _("The test cannot go on"),
    "removed_text": _(
        "The researchers have removed this study, or your answers to it. Please ask them if you "
        "did not expect this."
    ),
    "failed": _("Something went wrong"),
    "failed_text": _("Your answers so far are kept. Please try again."),
    "finished": _("Thank you"),
    "finished_text": _("All your answers are saved."),
    "may_close": _("You may close this page."),
    "screened-out": _("The test ends here"),
    "screened-out_text": _("This study is not a match for you. We are grateful for your time."),
    "withdrawn": _("You have withdrawn"),
    "withdrawn_text": _("Your answers have been erased."),
    "return": _("Return to the site that recruited you"),
    "returning": _("You will be taken there in a few seconds."),
    "stay": _("Stay on this page"),
    "code": _("Your completion code"),
    "copy": _("Copy the code"),
    "copied": _("Copied"),
    "panel_code": _("Please enter this code on the site that recruited you."),
    "panel_done": _(
        "Please go back to the site that recruited you, and say there that you have finished."
    ),
    "panel_leave": _(
        "To leave this study, go back to the site that recruited you, and return or cancel it "
        "there. You need no code."
    ),
}
