"""Honest: a Pipermail archive, with replies that are nearly all quotation, and nightly reports."""

from datetime import datetime, timedelta

from .markup import link, listing, neighbours
from .prose import heading, sentence
from .site import Site

ROLES = ("maintainer", "packager", "release-team", "translator", "docs-team", "porter")
QUARTERS = 8
MESSAGES = 130
REPORT = """The nightly build has finished. This message was generated automatically.

Builder: linux-x86_64
Build: {number}
Result: {failed} failed, {passed} passed

Please do not reply. To stop these reports, change your subscription options."""


class MailingList(Site):
    brand = "The devel Archives"
    menu = ("Listinfo", "Etiquette")
    notice = "More information about the devel mailing list is on its information page."

    def build(self) -> None:
        self.add("/", "Archives by quarter", listing(map(self._quarter, range(QUARTERS))))

    def _quarter(self, quarter: int) -> str:
        start = datetime(2016 + quarter // 4, 1 + quarter % 4 * 3, 1)
        name = f"{start.year}q{quarter % 4 + 1}"
        folder = f"/pipermail/devel/{name}"
        numbers = range(4000 + quarter * MESSAGES, 4000 + (quarter + 1) * MESSAGES)
        addresses = [f"{folder}/{number:06}.html" for number in numbers]
        up = link(f"{folder}/thread.html", "Messages sorted by thread")
        links = []
        topic = text = ""
        for index, number in enumerate(numbers):
            if index % 3 == 2:
                failed = self.chance.randrange(4)
                sender, subject = "buildbot", "Nightly build report"
                body = REPORT.format(number=number, failed=failed, passed=number // 3 - failed)
            else:
                topic, text = self._post(topic, text)
                sender, subject, body = self.chance.choice(ROLES), topic, text
            sent = start + timedelta(minutes=950 * index + self.chance.randrange(900))
            page = f"<b>{sender}</b> <i>{sent:%a %b %d %H:%M UTC %Y}</i><pre>{body}</pre>"
            page += neighbours(addresses, index) + up
            links.append(self.add(addresses[index], f"[devel] {subject}", page))
        return self.add(f"{folder}/thread.html", f"{name} by thread", listing(links))

    def _post(self, topic: str, text: str) -> tuple[str, str]:
        if not topic or self.chance.random() < 0.1:
            return heading(self.chance), "\n".join(sentence(self.chance) for _ in range(14))
        reply = self.chance.choice(("+1", "Applied, thanks.", "Ping?", sentence(self.chance)))
        quoted = "\n".join(f"&gt; {line}" for line in text.splitlines())
        return f"Re: {topic.removeprefix('Re: ')}", f"{reply}\n\n{quoted}"
