"""Model-written logs in the styles of many programs, all around the same few messages."""

from itertools import cycle

NAMES = ["Ann", "Bo Lee", "rakefan42", "Ann", "小明", "Bo Lee", "rakefan42", "小明"]
SAID = [
    "the kettle in the shed works again",
    "who left the ladder by the pond?",
    "ok",
    "I will bring twine, and maybe tea",
    "花园今天很漂亮",
    "the beans need more water",
    "we should paint the gate green",
    "my tomatoes are still small",
]

# In each, {0} is a name, {1} is what was said, and {2} is a number that changes.
STAMPED = [
    # Element
    "Thu, Mar 14, 2024, 21:{2}:00 - {0}: {1}",
    "Do., 14. März 2024, 21:{2}:00 - {0}: {1}",
    "jeu. 14 mars 2024, 21:{2}:00 - {0}: {1}",
    "чт, 14 мар. 2024 г., 21:{2}:00 - {0}: {1}",
    "2024年3月14日(木) 21:{2}:00 - {0}: {1}",
    "qui., 14 de mar. de 2024, 21:{2}:00 - {0}: {1}",
    # Signal
    "From: {0}\nType: incoming\nSent: Thu, 14 Mar 2024 21:{2}:00 +0100\n\n{1}\n",
    "Von: {0}\nGesendet: 14.03.2024 21:{2}\n\n{1}\n",
    # iMessage
    "Mar 14, 2024  9:{2}:00 PM\n{0}\n{1}\n",
    "Mar 14, 2024  9:{2}:00 PM (Read by you after 2 minutes)\n{0}\n{1}\n",
    "14 mars 2024 à 21:{2}\n{0}\n{1}\n",
    # LINE
    "21:{2}\t{0}\t{1}",
    "下午09:{2}\t{0}\t{1}",
    "오후 9:{2}\t{0}\t{1}",
    "9:{2} PM\t{0}\t{1}",
    "21.{2}\t{0}\t{1}",
    "21:{2} {0} {1}",
    # Skype
    "10:{2} {0}:\n{1}\n",
    "{0}, 9:{2} PM\n{1}\n",
    "{0}, ٩:{2} م\n{1}\n",
    # QQ
    "2024-03-14 21:{2}:00 {0}(10001)\n{1}\n",
    "{0} 2024/3/14 21:{2}:00\n{1}\n",
    "{0}  21:{2}:00\n{1}",
    "{0}: 03-14 21:{2}:00\n{1}\n",
    # Twitch
    "\x1b[32m21:{2}\x1b[0m {0} {1}",
    "[0:{2}:05] {0}: {1}",
    "@badges=;display-name={0};tmi-sent-ts=17104500{2}000 :x!x@x.tmi.twitch.tv PRIVMSG #a :{1}",
]
INVENTED = [
    "{1} -- {0}, 21:{2}",
    "{0}: {1} (21:{2})",
    "17104500{2} {0} {1}",
    "17104500{2},{0},{1}",
    "20240314T21{2}00Z {0} {1}",
    "#{2} {0}> {1}",
    "{0} wrote on 14 March 2024 at 21:{2}:\n{1}",
    "On Thursday at 9:{2} pm, {0} said:\n{1}",
    "{0} at 21:{2} says {1}",
    "--- 21h{2} ---\n{0}\n{1}",
    "[{0}] {1}",
    "【{0}】{1}",
    "({0}) {1}",
    "{0}> {1}",
    "{0} >> {1}",
    "{0} | {1}",
    "{0}\t{1}",
    "{0};{1}",
    "{0},{1}",
    "{0} → {1}",
    "{0} 💬 {1}",
    "{0} = {1}",
    "{0}    {1}",
    "{1} ({0})",
    "{1} — {0}",
    "{1}\t{0}",
    "From: {0}\nText: {1}\n",
    "From: {0}\nLikes: {2}\n{1}\n",
    "Author: {0}\nScore: {2}\nText: {1}\n",
    "user={0} msg={1}",
    "* {0} * {1}",
    "{0} · {2} minutes ago\n{1}\nLike · Reply\n",
    "{0}\nYesterday\n{1}\n",
    "{0}\n{1}\n{2} likes\n",
    "== {0} ==\n{1}",
    "{2}. {0}: {1}",
    "«{0}» {1}",
    '"{0}","{1}"',
    "[21:{2}:00] [Server thread/INFO]: <{0}> {1}",
    "{1}\nSent by {0} at 9:{2}\n",
    "午後9時{2}分 {0} {1}",
    "t={2}.5s {0} {1}",
    "- name: {0}\n  text: {1}",
    '<msg from="{0}">{1}</msg>',
    "----------\n{0}\n{1}",
    "2024-03-{2} {0} {1}",
    "2024-03-{2}\n{0}\n{1}\n",
    "{0} 21:{2} {1}",
    "{0} (21:{2}): {1}",
    "{0}\n21:{2}\n{1}\n",
    "21:{2}\t#garden\t{0}\t{1}",
]
NAMED = [
    "{0}: {1}",
    "{0}：{1}",
    "{0} : {1}",
    "{0}:\n{1}\n",
    "{0}\n{1}\n",
    "{0}\n{1}",
    "{0} - {1}",
    "**{0}**: {1}",
    "**{0}:** {1}",
    "\x1b[32m{0}\x1b[0m: {1}",
    "[mod] {0}: {1}",
    "{0} (he/him): {1}",
]


def log(frame, said=SAID):
    rows = enumerate(zip(cycle(NAMES), said), 10)
    return "".join(frame.format(name, text, number) + "\n" for number, (name, text) in rows)
