"""Small documents, made in code."""

import io
import zipfile

from .replies import Reply

_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_RELATIONS = "http://schemas.openxmlformats.org/package/2006/relationships"
_MAIN = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"


def pdf(
    *pages: str,
    footer: str | list[str] = "",
    title: str = "",
    content_type: str = "application/pdf",
) -> Reply:
    """A PDF with a line on each page. `{}` in the footer is the page's number."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for at, text in enumerate(pages):
        foot = footer.format(at + 1) if isinstance(footer, str) else footer[at]
        stream = f"BT /F 11 Tf 72 600 Td ({text}) Tj 0 -560 Td ({foot}) Tj ET"
        objects += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {5 + 2 * at} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    if title:
        xmp = f"<dc:title><rdf:Alt><rdf:li>{title}</rdf:li></rdf:Alt></dc:title>"
        objects.append(f"<</Type/Metadata/Subtype/XML/Length {len(xmp)}>>stream\n{xmp}\nendstream")
        objects[0] = f"<</Type/Catalog/Pages 2 0 R/Metadata {len(objects)} 0 R>>"
    data, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(data)}\n%%EOF"
    return Reply((data + table + trailer).encode(), content_type=content_type)


def docx(text: str) -> Reply:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        relation = f'<Relationship Id="a" Type="{_MAIN}" Target="word/document.xml"/>'
        archive.writestr(
            "_rels/.rels", f'<Relationships xmlns="{_RELATIONS}">{relation}</Relationships>'
        )
        body = f"<body><p><r><t>{text}</t></r></p></body>"
        archive.writestr("word/document.xml", f'<document xmlns="{_WORD}">{body}</document>')
    return Reply(file.getvalue(), content_type="application/octet-stream")
