"""The report."""

from geomatch.core.progress import Progress
from geomatch.gui.action import Section, action
from geomatch.gui.actions.publishing import save_file
from geomatch.gui.dialogs.report import ReportChoices, ReportDialog
from geomatch.gui.needs import ONE
from geomatch.gui.window import Window


@action(Section.PUBLISH, "Write Report…", "One web page that says what the clusters are, and where", ONE, rank=-1)
def report(window: Window) -> None:
    document = window.session.document

    def save(choices: ReportChoices) -> None:
        def make(_: str, progress: Progress) -> bytes:
            from geomatch.render.report import report_html
            from geomatch.render.report_contents import report_contents

            contents = report_contents(
                document,
                choices.indicators,
                document.state.weight_by,
                sample="all" if choices.is_exact else None,
                title=choices.title,
                text=choices.text,
                sections=choices.sections,
                geographies=choices.geographies,
            )
            return report_html(document, contents, progress).encode()

        save_file(window, "Write Report", "report", {"html": "Web page"}, make, dialog)

    dialog = ReportDialog(window, window.session, save)
    dialog.open()
