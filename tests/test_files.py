"""Files as people really save them, and files that are broken."""

import io
import resource
import struct
import subprocess
import zlib
from random import Random

import numpy as np
import pikepdf
import pillow_heif
import pytest
from pages import PROSE, error_rate, page_of
from PIL import Image, ImageOps
from servers import COMMAND

from ipa_yolo.errors import InputError
from ipa_yolo.reader.load import load_pages

PAGE = page_of(PROSE[:4])
TEXT = "".join(PROSE[:4])
GREY = np.asarray(PAGE)
INK = ImageOps.invert(PAGE)
BITS = PAGE.point(lambda level: 255 * (level > 127)).convert("1")
# How a camera stores the page under each orientation.
STORED = {
    2: np.fliplr(GREY),
    3: np.rot90(GREY, 2),
    4: np.flipud(GREY),
    5: GREY.T,
    6: np.rot90(GREY),
    7: np.rot90(GREY, 2).T,
    8: np.rot90(GREY, 3),
}
pillow_heif.register_heif_opener()


def exif(orientation):
    (tags := Image.Exif())[274] = orientation
    return tags


def over_nothing(colour):
    return Image.merge("RGBA", [Image.new("L", PAGE.size, colour)] * 3 + [INK])


def pages_of(path):
    return [page.grey for page in load_pages(path)]


def assert_is_the_page(grey):
    assert grey.shape == GREY.shape
    assert ((grey < 128) != (GREY < 128)).sum() < 0.2 * (GREY < 128).sum()


SAVED = {
    "one-bit.png": (BITS, {}),
    "palette.png": (PAGE.convert("RGB").quantize(16), {}),
    "sixteen.png": (Image.fromarray(GREY.astype(np.uint16) * 257), {}),
    "twelve.tif": (Image.fromarray(GREY.astype(np.uint16) * 16), {}),
    "cmyk.jpg": (PAGE.convert("CMYK"), {}),
    "cmyk.tif": (PAGE.convert("CMYK"), {}),
    "lab.tif": (Image.merge("LAB", [PAGE, *[Image.new("L", PAGE.size, 128)] * 2]), {}),
    "black-over-nothing.png": (over_nothing(0), {}),
    "white-over-nothing.png": (over_nothing(255), {}),
    "black-over-nothing.webp": (over_nothing(0), {}),
    "progressive.jpg": (PAGE.convert("RGB"), {"progressive": True}),
    "with-preview.jpg": (PAGE, {"format": "MPO", "save_all": True, "append_images": [PAGE.reduce(8)]}),
    **{f"page.{suffix}": (PAGE, {}) for suffix in ("gif", "webp", "bmp", "jp2", "heic", "pgm")},
    "group4.tif": (BITS, {"compression": "group4"}),
    "lzw.tif": (PAGE, {"compression": "tiff_lzw"}),
    "white-is-zero.tif": (PAGE, {"tiffinfo": {262: 0}}),
    "white-is-zero-bits.tif": (BITS, {"tiffinfo": {262: 0}}),
    "white-is-zero-sixteen.tif": (Image.fromarray(~(GREY.astype(np.uint16) * 257)), {"tiffinfo": {262: 0}}),
    "fax.tif": (PAGE.resize((PAGE.width, PAGE.height // 2)), {"dpi": (200, 200 * (PAGE.height // 2) / PAGE.height)}),
    "wrong-dpi.png": (PAGE, {"dpi": (1, 9000)}),
    "really-png.JPG": (PAGE, {"format": "PNG"}),
    "really-tiff.pdf": (PAGE, {"format": "TIFF"}),
    "方言 [1] (a).PNG": (PAGE, {}),
    "invalid-orientation.jpg": (PAGE, {"exif": exif(42)}),
    "damaged-exif.jpg": (PAGE, {"exif": b"Exif\0\0nonsense"}),
    "damaged-exif.png": (PAGE, {"exif": b"Exif\0\0nonsense"}),
    **{
        f"orientation-{number}.{suffix}": (Image.fromarray(stored), {"exif": exif(number).tobytes()})
        for number, stored in STORED.items()
        for suffix in ("jpg", "tif", "png", "webp", "heic")
    },
}


@pytest.mark.parametrize("name", SAVED)
def test_an_image_loads_as_the_clean_page(tmp_path, name):
    image, options = SAVED[name]
    image.save(tmp_path / name, **options)
    (grey,) = pages_of(tmp_path / name)
    assert_is_the_page(grey)


def test_a_tiled_tiff(tmp_path):
    import tifffile

    tifffile.imwrite(tmp_path / "tiled.tif", GREY, tile=(128, 128), compression="zlib")
    assert_is_the_page(*pages_of(tmp_path / "tiled.tif"))


def test_every_page_of_a_tiff_counts_but_no_thumbnail(tmp_path):
    import tifffile

    with tifffile.TiffWriter(tmp_path / "book.tif") as file:
        for grey, kind in ((GREY[::8, ::8], 1), (GREY, 0), (np.full((50, 60), 255, np.uint8), 2), (GREY, 2)):
            file.write(grey, subfiletype=kind)
    assert [grey.shape for grey in pages_of(tmp_path / "book.tif")] == [GREY.shape, (50, 60), GREY.shape]


@pytest.mark.parametrize("dpi", [150, 1200])
def test_ten_point_type_reads_at_any_resolution(read, dpi):
    assert error_rate(TEXT, read(page_of(PROSE[:4], round(10 * dpi / 72))).text) < 0.01


def scan(pdf, data, size, **facts):
    page = pdf.add_blank_page(page_size=size)
    facts = {"ColorSpace": pikepdf.Name.DeviceGray, "BitsPerComponent": 8} | facts
    image = pikepdf.Stream(pdf, data, Subtype=pikepdf.Name.Image, Width=PAGE.width, Height=PAGE.height, **facts)
    page.Resources = pikepdf.Dictionary(XObject={"/I": image}, Font={"/F": {"/BaseFont": pikepdf.Name.Helvetica}})
    page.Contents = pikepdf.Stream(pdf, b"q %f 0 0 %f 0 0 cm /I Do Q BT 3 Tr /F 9 Tf (wrong) Tj ET" % size)
    return page


def jbig2():
    """A page segment and a generic region, whose MMR coding is that of Group 4."""
    ImageOps.invert(BITS.convert("L")).convert("1").save(file := io.BytesIO(), "TIFF", compression="group4")
    tags = Image.open(file).tag_v2
    (start,), (length,) = tags[273], tags[279]
    region = struct.pack(">4I2B", *PAGE.size, 0, 0, 0, 1) + file.getvalue()[start : start + length]
    segments = ((48, struct.pack(">4IBH", *PAGE.size, 0, 0, 0, 0)), (38, region))
    return b"".join(struct.pack(">I3BI", i, kind, 0, 1, len(data)) + data for i, (kind, data) in enumerate(segments))


def test_pdf_pages_of_every_kind(tmp_path, reader):
    pdf, (width, height) = pikepdf.new(), (side / 3 for side in PAGE.size)
    PAGE.save(jpeg2000 := io.BytesIO(), "JPEG2000")
    scan(pdf, jbig2(), (width, height), Filter=pikepdf.Name.JBIG2Decode, BitsPerComponent=1)
    scan(pdf, jpeg2000.getvalue(), (width / 12, height / 12), Filter=pikepdf.Name.JPXDecode)
    scan(pdf, GREY.tobytes(), (width * 2, height * 2)).Rotate = 90
    pdf.add_blank_page()
    scan(pdf, GREY.tobytes(), (width, height)).CropBox = [0, height - 4.4 * 32 / 3, width, height]
    pdf.save(tmp_path / "book.pdf", encryption=pikepdf.Encryption(owner="secret", user=""))
    texts = [page.text for page in reader.pages(tmp_path / "book.pdf")]
    assert [error_rate(TEXT, text) < 0.02 for text in texts[:3]] == [True] * 3
    assert texts[3] == ""
    assert error_rate("".join(PROSE[:2]), texts[4]) < 0.02


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "webp", "bmp", "jp2", "heic", "tif", "lzw.tif", "pdf"])
def test_a_file_cut_anywhere_is_refused_or_still_whole(tmp_path, suffix):
    path, small = tmp_path / f"book.{suffix}", PAGE.reduce(3)
    more = {"save_all": True, "append_images": [small.rotate(180), small]} if suffix[-3:] in ("tif", "pdf") else {}
    small.save(path, **more, **({"compression": "tiff_lzw"} if "lzw" in suffix else {}))
    whole, contents = pages_of(path), path.read_bytes()
    for length in Random(0).sample(range(1, len(contents)), 25) + [len(contents) // 3 + i for i in range(0, 120, 6)]:
        path.write_bytes(contents[:length])
        try:
            pages = pages_of(path)
        except InputError as error:
            assert str(path) in str(error)
        else:
            assert len(pages) == len(whole), length
            assert all(map(np.array_equal, pages, whole, strict=True)), length


@pytest.mark.parametrize("kind", ["Flate", "DCT", "JPX", "JBIG2"])
def test_a_damaged_scan_in_a_pdf_is_named(tmp_path, kind):
    def pages_with(data):
        bits = 1 if kind == "JBIG2" else 8
        scan(pdf := pikepdf.new(), data, PAGE.size, Filter=pikepdf.Name(f"/{kind}Decode"), BitsPerComponent=bits)
        pdf.save(tmp_path / "scan.pdf", compress_streams=False, stream_decode_level=pikepdf.StreamDecodeLevel.none)
        return pages_of(tmp_path / "scan.pdf")

    PAGE.save(file := io.BytesIO(), "JPEG" if kind == "DCT" else "JPEG2000")
    whole = {"Flate": zlib.compress(GREY.tobytes()), "JBIG2": jbig2()}.get(kind, file.getvalue())
    assert pages_with(whole[:-4] if kind == "Flate" else whole)[0].min() < 50  # a missing checksum loses nothing
    half = whole[: len(whole) // 2]
    damaged = [b"", Random(0).randbytes(len(whole)), half, half + bytes(len(half))]
    # JBIG2 and JPEG 2000 have no checksum and no sure end, so only what their decoders refuse is known.
    for data in damaged[: {"JBIG2": 2, "JPX": 3}.get(kind)]:
        with pytest.raises(InputError, match=r"scan\.pdf: the PDF is damaged: an image on page 1"):
            pages_with(data)


def test_a_locked_pdf_is_named(tmp_path):
    (pdf := pikepdf.new()).add_blank_page()
    pdf.save(tmp_path / "locked.pdf", encryption=pikepdf.Encryption(owner="a", user="b"))
    with pytest.raises(InputError, match=r"locked\.pdf: the PDF needs a password"):
        pages_of(tmp_path / "locked.pdf")


def test_pages_past_the_limit_are_refused_before_they_take_memory(tmp_path):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    for side in (15_900, 60_000):
        header = chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 2, 0, 0, 0))
        (tmp_path / f"{side}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0")))

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (700 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    command = [COMMAND, "read", ".", "-o", "out"]
    result = subprocess.run(command, cwd=tmp_path, preexec_fn=capped, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [f"{n}.png: a page has more than 250 million pixels" for n in (15900, 60000)]
    assert not (tmp_path / "out").exists()
