"""Files that real libraries write, and what those libraries see in Warplens' tiles and results."""

import json
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image, ImageOps
from rasterio.control import GroundControlPoint
from rasterio.rpc import RPC

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")

SHAPE = (30, 40)
NORTH_UP = rasterio.Affine(10, 0, 500000, 0, -10, 4600000)
TURNED = NORTH_UP @ rasterio.Affine.rotation(20)
TURN = "0.83,0.31,-2.13,-0.29,0.91,6.37"


def noise(highest, *channels, dtype=np.uint8):
    rng = np.random.default_rng(1)
    return rng.integers(0, highest, (*SHAPE, *channels), dtype, endpoint=True)


def tiles(cli, source, options=""):
    """Each tile's file, and the rows and columns of the source that it holds."""
    cli(f"slice {source} --tile 17x13 {options} -o tiles --force")
    manifest = json.loads(Path("tiles/manifest.json").read_text())
    assert manifest["files"]
    return [
        (f"tiles/{name}", np.s_[y0:y1, x0:x1])
        for name, (x0, y0, x1, y1) in zip(manifest["files"], manifest["tiles"], strict=True)
    ]


def read(cli, source):
    cli(f"convert {source} -o read.npy --force")
    return np.load("read.npy")


def complaints(program, line):
    return subprocess.run([program, *line.split()], capture_output=True, text=True).stderr


def mask(classes=21, entries=256):
    """Class 3 alone is black."""
    image = Image.fromarray(noise(classes - 1))
    colours = np.random.default_rng(2).integers(1, 256, (entries, 3), np.uint8)
    colours[3] = 0
    image.putpalette(colours.tobytes())
    return image


def write_raster(name, planes, **profile):
    count, height, width = planes.shape
    profile = {"crs": "EPSG:32633", "transform": NORTH_UP, **profile}
    tags = profile.pop("tags", {})
    with rasterio.open(
        name, "w", width=width, height=height, count=count, dtype=planes.dtype, **profile
    ) as file:
        file.update_tags(**tags)
        file.write(planes)


PICTURES = {
    "mask.png": lambda name: mask().save(name),
    "mask-4-bit.png": lambda name: mask(9, 9).save(name),
    "mask-alpha.png": lambda name: mask().save(name, transparency=bytes([0, 128, 255, 7])),
    "mask.tif": lambda name: mask().save(name),
    "mask.bmp": lambda name: mask().save(name),
    "bits.png": lambda name: Image.fromarray(noise(1) > 0).save(name),
    "bits.tif": lambda name: Image.fromarray(noise(1) > 0).save(name, compression="group4"),
    "bits.pbm": lambda name: Image.fromarray(noise(1) > 0).save(name),
    "4-bit.tif": lambda name: write_raster(name, noise(15)[None], nbits=4),
    "12-bit.tif": lambda name: write_raster(name, noise(4095, dtype=np.uint16)[None], nbits=12),
    "white.tif": lambda name: tifffile.imwrite(name, noise(255), photometric="miniswhite"),
    "from-opencv.tif": lambda name: cv2.imwrite(name, noise(255, 4)),
    "grey.bmp": lambda name: Image.fromarray(noise(255)).save(name),
    "grey-alpha.png": lambda name: Image.fromarray(noise(255, 2)).save(name),
    "grey-key.png": lambda name: Image.fromarray(noise(3)).save(name, transparency=2),
    "colour-key.png": lambda name: Image.fromarray(noise(1, 3)).save(name, transparency=(0, 1, 1)),
    "lab.tif": lambda name: Image.frombytes("LAB", SHAPE[::-1], noise(255, 3).data).save(name),
}


@pytest.mark.parametrize("name", PICTURES)
def test_tiles_look_like_their_source_in_pillow_and_opencv(cli, name):
    PICTURES[name](name)
    source = Image.open(name)
    in_opencv = cv2.imread(name)
    for file, part in tiles(cli, name):
        tile = Image.open(file)
        assert tile.mode == source.mode
        assert np.array_equal(np.array(tile), np.array(source)[part])
        assert np.array_equal(
            np.array(tile.convert("RGBA")), np.array(source.convert("RGBA"))[part]
        )
        assert tile.getpalette() == source.getpalette()
        if in_opencv is not None:
            assert np.array_equal(cv2.imread(file), in_opencv[part])


@pytest.mark.parametrize("output", ["out.png", "out.tif", "out.bmp"])
@pytest.mark.parametrize("name", ["mask.png", "mask.tif", "bits.png", "bits.pbm", "white.tif"])
def test_a_converted_picture_looks_the_same(cli, name, output):
    PICTURES[name](name)
    cli(f"convert {name} -o {output}")
    source, result = Image.open(name), Image.open(output)
    assert np.array_equal(np.array(result.convert("RGB")), np.array(source.convert("RGB")))
    if source.mode == "P":
        assert np.array_equal(np.array(result), np.array(source))


def test_a_palette_with_an_alpha_band(cli):
    source = mask().convert("PA")
    source.putalpha(Image.fromarray(noise(255)))
    source.save("a.tif")
    assert np.array_equal(read(cli, "a.tif"), np.array(source.convert("RGBA")))
    for file, part in tiles(cli, "a.tif"):
        assert np.array_equal(np.array(Image.open(file)), np.array(source)[part])


@pytest.mark.parametrize(
    "move",
    [
        f"warp a.png --matrix {TURN} --mode nearest",
        "warp a.png --matrix 0,1,2,-1,0,33",
        "warp a.png --like pillow-nearest --size 55x21",
        "sample a.png --grid lens --mode nearest",
    ],
)
def test_a_moved_mask_keeps_its_classes_and_its_fill_is_the_entry_of_that_colour(cli, move):
    source = mask()
    source.save("a.png")
    cli(f"{move} -o out.png")
    cli(f"{move} -o colours.npy")
    result = Image.open("out.png")
    assert result.getpalette() == source.getpalette()
    assert np.array(result).max() == 20
    assert np.array_equal(np.array(result.convert("RGB")), np.load("colours.npy"))


def test_a_fill_that_the_palette_lacks_takes_no_class(cli):
    mask().save("a.png")
    cli("warp a.png --matrix 1,0,5,0,1,0 --fill 9,8,7 -o out.png")
    result = Image.open("out.png")
    assert (np.array(result)[:, :5] == 255).all()
    assert np.array_equal(np.array(result)[:, 5:], np.array(mask())[:, :-5])
    assert result.convert("RGB").getpixel((0, 0)) == (9, 8, 7)


def test_a_blended_mask_gives_colours_and_its_indices_can_be_had_bare(cli):
    mask().save("a.png")
    cli(f"warp a.png --matrix {TURN} -o blend.png")
    assert Image.open("blend.png").mode == "RGB"
    cli("convert a.png --palette-indices -o bare.png")
    assert np.array_equal(cv2.imread("bare.png", cv2.IMREAD_UNCHANGED), np.array(mask()))


@pytest.mark.parametrize("dtype", ["i4", "u4", "i8", "u8", "f2", "f4", "f8"])
def test_tiles_and_batches_keep_every_bit(cli, dtype):
    source = noise(255, np.dtype(dtype).itemsize).view(dtype)[..., 0]
    np.save("a.npy", source)
    cli("slice a.npy --tile 17x13 -o batch.npy")
    for (file, part), in_batch in zip(tiles(cli, "a.npy"), np.load("batch.npy"), strict=True):
        for tile in (tifffile.imread(file), in_batch):
            assert (tile.dtype, tile.tobytes()) == (source.dtype, source[part].tobytes())


@pytest.mark.parametrize(("dtype", "fill"), [("i4", 2**24 + 1), ("f8", 0.1)])
def test_a_fill_is_not_rounded_either(cli, dtype, fill):
    np.save("a.npy", noise(9).astype(dtype))
    cli(f"slice a.npy --tile 41x30 --fill {fill} -o batch.npy")
    assert (np.load("batch.npy")[0, :, 40] == fill).all()


@pytest.mark.parametrize(
    ("photometric", "extras"),
    [("rgb", [0]), ("rgb", [1]), ("rgb", [0, 2]), ("minisblack", [0, 0]), ("minisblack", [2])],
)
def test_bands_keep_their_meaning(cli, photometric, extras):
    bands = noise(255, len(extras) + (3 if photometric == "rgb" else 1))
    tifffile.imwrite("a.tif", bands, photometric=photometric, extrasamples=extras)
    cli("convert a.tif -o copy.tif")
    with rasterio.open("a.tif") as source:
        for file, part in [("copy.tif", np.s_[:]), *tiles(cli, "a.tif")]:
            with rasterio.open(file) as tile:
                assert tile.colorinterp == source.colorinterp
                assert np.array_equal(tile.read().transpose(1, 2, 0), bands[part])
    with tifffile.TiffFile("copy.tif") as copy:
        assert list(copy.pages[0].extrasamples) == extras


@pytest.mark.parametrize("raster_type", ["Area", "Point"])
@pytest.mark.parametrize("transform", [NORTH_UP, TURNED])
def test_each_tile_of_a_geotiff_has_its_own_origin(cli, transform, raster_type):
    planes = noise(255, 3).transpose(2, 0, 1)
    write_raster(
        "a.tif", planes, transform=transform, nodata=7, tags={"AREA_OR_POINT": raster_type}
    )
    with rasterio.open("a.tif", "r+") as source:
        source.descriptions = ("red", "near infrared", "<b> & é")
        source.scales = (0.5, 1, 2)
        source.update_tags(1, STATISTICS_MAXIMUM="255", wavelength="665")
    cli("convert a.tif -o copy.tif")
    with rasterio.open("a.tif") as source:
        for file, (rows, columns) in [("copy.tif", np.s_[0:30, 0:40]), *tiles(cli, "a.tif")]:
            with rasterio.open(file) as tile:
                origin = transform @ rasterio.Affine.translation(columns.start, rows.start)
                assert tile.transform.almost_equals(origin, 1e-6)
                assert (tile.crs, tile.nodata, tile.tags()) == (source.crs, 7, source.tags())
                assert (tile.descriptions, tile.scales) == (source.descriptions, source.scales)
                assert tile.tags(1) == {"wavelength": "665"}
                assert np.array_equal(tile.read(), planes[:, rows, columns])


def test_what_a_blend_takes_from_nodata_is_marked_invalid(cli):
    heights = np.full((1, *SHAPE), 500, np.float32)
    heights[0, 10, 20] = -9999
    write_raster("a.tif", heights, nodata=-9999)
    cli("warp a.tif --matrix 1,0,0.5,0,1,0 --padding border -o out.tif")
    with rasterio.open("out.tif") as file:
        result = file.read(1, masked=True)
    assert np.argwhere(result.mask).tolist() == [[10, 20], [10, 21]]
    assert (result == 500).all()


def test_a_mask_of_valid_pixels_moves_with_them(cli):
    valid = noise(1) * 255
    write_raster("a.tif", noise(255)[None])
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True), rasterio.open("a.tif", "r+") as source:
        source.build_overviews([2])
        source.write_mask(valid)
    for file, part in tiles(cli, "a.tif"):
        with rasterio.open(file) as tile:
            assert np.array_equal(tile.dataset_mask(), valid[part])
    cli("warp a.tif --matrix 1,0,3.2,0,1,0 -o out.tif")
    with rasterio.open("out.tif") as result:
        # Each pixel blends those three and four to its left, and is valid only if both are.
        moved = np.pad(valid, ((0, 0), (4, 0)))
        assert np.array_equal(result.dataset_mask(), moved[:, :-4] & moved[:, 1:-3])


def test_control_points_and_camera_models_move_with_a_tile(cli):
    points = [GroundControlPoint(r, c, 15 + c / 99, 41 - r / 99) for r, c in ((0, 0), (9, 30))]
    terms = [1.0] + [0.0] * 19
    camera = RPC(0, 1, 41, 1, terms, terms, 15, 15, 15, 1, terms, terms, 20, 20)
    write_raster("a.tif", noise(255)[None], transform=None, gcps=points, rpcs=camera)
    for file, (rows, columns) in tiles(cli, "a.tif"):
        with rasterio.open(file) as tile:
            found = [(p.row + rows.start, p.col + columns.start, p.x, p.y) for p in tile.gcps[0]]
            assert found == [(p.row, p.col, p.x, p.y) for p in points]
            assert (tile.rpcs.line_off, tile.rpcs.samp_off) == (15 - rows.start, 20 - columns.start)


@pytest.mark.parametrize("raster_type", ["Area", "Point"])
@pytest.mark.parametrize(
    "move",
    [
        f"--matrix {TURN}",
        "--like torch-bilinear --size 64x50 --flip vertical",
        "--like torch-bilinear-aligned --size 64x50 --crop 5,5,30,25",
        "--like torch-nearest --size 25x20 --crop 5,5,30,25",
    ],
)
def test_a_warp_shows_the_ground_that_its_transform_names(cli, move, raster_type):
    rows, columns = np.indices(SHAPE)
    ground = np.array(TURNED @ (columns + 0.5, rows + 0.5)) - [[[500000]], [[4600000]]]
    write_raster(
        "a.tif", ground.astype("f4"), transform=TURNED, tags={"AREA_OR_POINT": raster_type}
    )
    cli(f"warp a.tif {move} -o out.tif")
    with rasterio.open("out.tif") as result:
        for row, column in ((8, 12), (15, 19)):
            shown = result.read()[:, row, column] + [500000, 4600000]
            assert shown == pytest.approx(result.xy(row, column), rel=0, abs=1e-3)


def test_a_grid_sample_claims_no_place_and_a_png_says_what_it_loses(cli, program):
    write_raster("a.tif", noise(255)[None], nodata=0)
    cli("sample a.tif --grid swirl -o out.tif")
    with rasterio.open("out.tif") as result:
        assert (result.crs, result.transform.is_identity, result.nodata) == (None, True, 0)
    said = complaints(program, "convert a.tif -o out.png")
    assert "does not keep the georeferencing or the nodata value" in said


@pytest.mark.parametrize(
    ("dtype", "nodata"), [("float32", -9999), ("float64", np.nan), ("uint8", 255), ("int16", None)]
)
@pytest.mark.parametrize(
    "layout",
    [
        {"blockysize": 4},
        {"blockysize": 4, "compress": "deflate", "interleave": "band"},
        {"tiled": True, "blockxsize": 16, "blockysize": 16},
    ],
)
def test_a_sparse_tiff_reads_as_in_gdal(cli, layout, dtype, nodata):
    profile = {"width": 40, "height": 30, "count": 2, "dtype": dtype, "nodata": nodata, **layout}
    with rasterio.open("a.tif", "w", sparse_ok=True, **profile) as file:
        file.write(np.full((2, 16, 16), 5, dtype), window=((0, 16), (16, 32)))
    assert "empty blocks" in cli("info a.tif")
    with rasterio.open("a.tif") as file:
        assert np.array_equal(read(cli, "a.tif"), file.read().transpose(1, 2, 0), equal_nan=True)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_avif_is_turned_as_pillow_turns_it(cli, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(noise(255, 4)).save("a.avif", exif=exif, subsampling="4:4:4")
    expected = np.array(ImageOps.exif_transpose(Image.open("a.avif")), int)
    # Builds of libavif round the conversion from YUV differently.
    assert np.abs(read(cli, "a.avif") - expected).max() <= 2


@pytest.mark.parametrize("name", ["a.jp2", "a.j2k"])
@pytest.mark.parametrize(
    "pixels", [noise(255), noise(255, 2), noise(255, 3), noise(9999, dtype="u2")]
)
def test_jpeg_2000_gives_what_pillow_wrote(cli, pixels, name):
    # Pillow cannot read back its own tiles of 16 bits.
    Image.fromarray(pixels).save(name, tile_size=(32, 32) if pixels.itemsize == 1 else None)
    assert np.array_equal(read(cli, name), pixels)


@pytest.mark.parametrize("box", ["GeoJP2", "GMLJP2"])
def test_the_tiles_of_a_georeferenced_jpeg_2000_are_geotiffs(cli, box):
    planes = noise(30000, 5, dtype=np.int16).transpose(2, 0, 1) - 15000
    boxes = {name: name == box for name in ("GeoJP2", "GMLJP2")}
    write_raster("a.jp2", planes, quality=100, reversible=True, **boxes)
    for file, (rows, columns) in tiles(cli, "a.jp2"):
        with rasterio.open(file) as tile:
            assert tile.transform == NORTH_UP @ rasterio.Affine.translation(
                columns.start, rows.start
            )
            assert tile.crs == "EPSG:32633"
            assert np.array_equal(tile.read(), planes[:, rows, columns])


@pytest.mark.parametrize("batch", [(), (1,)])
def test_a_flow_may_have_its_two_channels_first(cli, batch):
    source = noise(255).astype("f4")
    np.save("a.npy", source)
    flow = np.zeros((*batch, 2, *SHAPE), "f2")
    flow[..., 0, :, :], flow[..., 1, :, :] = 3, 1
    np.save("flow.npy", flow)
    cli("sample a.npy --grid flow.npy --grid-units flow --mode nearest -o out.npy")
    assert np.array_equal(np.load("out.npy")[:-1, :-3], source[1:, 3:])


def test_a_grid_that_is_not_finite_draws_a_remark(cli, program):
    grid = np.zeros((4, 5, 2), "f4")
    np.save("fine.npy", grid)
    grid[1, 2], grid[3, 0, 1] = np.nan, np.inf
    np.save("holes.npy", grid)
    line = "sample sample:numbered -o out.npy --force --grid"
    assert "not finite at 2 points" in complaints(program, f"{line} holes.npy")
    assert "finite" not in complaints(program, f"{line} fine.npy")
    formula = '{"base":"formula","formula_x":"sqrt(x)"}'
    assert "not finite at 8 points" in complaints(program, f"{line} {formula}")


@pytest.mark.parametrize(
    ("write", "options", "expected"),
    [
        (lambda name: mask().save(name), "", 0),
        (lambda name: mask().save(name), "--palette-indices --fill 255", 255),
        (lambda name: Image.fromarray(noise(1) > 0).save(name), "", 0),
        (lambda name: write_raster(name, noise(9, dtype="i2")[None], nodata=-9999), "", -9999),
        (lambda name: write_raster(name, noise(9)[None].astype("f4"), nodata=np.nan), "", np.nan),
        (lambda name: write_raster(name, noise(9)[None].astype("f8"), nodata=-1e308), "", -1e308),
        (lambda name: write_raster(name, noise(9)[None], nodata=0), "--fill 114", 114),
        (lambda name: write_raster(name, noise(9)[None]), "", 114),
    ],
)
def test_padding_follows_what_the_values_mean(cli, write, options, expected):
    write("a.tif")
    cli(f"slice a.tif --tile 41x30 --pad {options} -o tiles")
    with rasterio.open(next(Path("tiles").glob("a_*"))) as tile:
        assert np.array_equal(tile.read(1)[:, 40], np.full(30, expected), equal_nan=True)
