"""A dialog's buttons stay under the pointer."""


def test_a_long_complaint_while_typing_takes_the_room_of_the_histogram(ceara):
    dialog = ceara.menu("derive")
    height = dialog.height()
    for typed, shown in (("cut(CLkm)", "There is no function"), ("CLkm + 1", "First rows")):
        dialog.text.setText(typed)
        dialog.go_on()
        ceara.settle()
        assert shown in dialog.preview.text()
        assert dialog.preview.height() >= dialog.preview.heightForWidth(dialog.preview.width())
        assert dialog.height() == height
