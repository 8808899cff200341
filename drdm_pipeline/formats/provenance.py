"""The metadata of results: a mark that they are generated, and nothing from the source photo."""

from typing import Any

from PIL import ExifTags, Image
from PIL.PngImagePlugin import PngInfo

SOURCE_TYPE = "http://cv.iptc.org/newscodes/digitalsourcetype/trainedAlgorithmicMedia"
GENERATED_XMP = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>'
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/"'
    ' xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/"'
    f' xmp:CreatorTool="DRDM" Iptc4xmpExt:DigitalSourceType="{SOURCE_TYPE}"/>'
    '</rdf:RDF></x:xmpmeta><?xpacket end="r"?>'
).encode()
PNG_XMP_KEY = "XML:com.adobe.xmp"


class GeneratedImage(Image.Image):
    """An image whose `save` writes the mark. Pillow's encoders take XMP only as an option, each under its own name."""

    def save(self, fp: Any, format: str | None = None, **params: Any) -> None:
        png_text = PngInfo()
        png_text.add_itxt(PNG_XMP_KEY, GENERATED_XMP)
        if params.get("pnginfo"):
            png_text.chunks += params["pnginfo"].chunks
        mark = {"xmp": GENERATED_XMP, "tiffinfo": {ExifTags.Base.XMLPacket: GENERATED_XMP}}
        super().save(fp, format, **(mark | params | {"pnginfo": png_text}))


def without_metadata(image: Image.Image) -> Image.Image:
    """A second image on the same pixels, with no EXIF, XMP, comments or profile."""
    image.load()
    # Pillow has no public way to share pixels, and a copy of a 48-megapixel photo takes 192 MB.
    bare = image._new(image.im)
    bare.info = {key: value for key, value in image.info.items() if key == "transparency"}
    return bare


def mark_generated(image: Image.Image) -> Image.Image:
    """An image on the same pixels that a plain `.save()` marks as generated, and that has no other metadata."""
    marked = without_metadata(image)
    marked.__class__ = GeneratedImage
    marked.info["xmp"] = GENERATED_XMP
    return marked
