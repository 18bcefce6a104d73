"""Sheets for a reader to mark, and the marks that come back."""

RUBRIC = """\
Each line has a number, a chat message (A) and a reply (B). Give each B three marks, 0 or 1.
whole: a fluent person could have typed it in chat, however silly. Not if its grammar derails.
answers: A's writer would feel responded to, even absurdly. Repeating a word is not enough.
funny: friends who knew that a bot wrote it would likely laugh. Not if it is bland, or gibberish.
Answer with a line for each: the number, and the marks in that order, such as `17 110`.
"""
MARKS = ("whole", "answers", "funny")


def write_sheet(path, pairs):
    lines = (
        f"{number}. A: {' '.join(message.split())} || B: {' '.join(reply.split())}\n"
        for number, (message, reply) in enumerate(pairs, 1)
    )
    path.write_text("".join(lines), "utf-8")


def marks_files(sheet):
    """Return the file that each reader wrote beside a sheet, or exit if there is none."""
    files = sorted(sheet.parent.glob(f"{sheet.stem}.*marks"))
    if not files:
        raise SystemExit(f"No reader has written {sheet.stem}.NAME.marks beside {sheet}")
    return files


def read_marks(path, count):
    """Return the three marks for each of a sheet's lines, or exit if any is missing."""
    lines = (line.split() for line in path.read_text("utf-8").splitlines() if line.strip())
    marks = {int(number.rstrip(".")): [*map(int, "".join(digits))] for number, *digits in lines}
    if missing := [n for n in range(1, count + 1) if len(marks.get(n, ())) != len(MARKS)]:
        raise SystemExit(f"{path} lacks three marks for line(s) {missing[:10]}")
    return [marks[number] for number in range(1, count + 1)]
