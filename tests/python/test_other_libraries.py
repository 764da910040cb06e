"""PyTorch and CuPy arrays. PyTorch is too large for CI; installer/test-gpu runs these."""

import itertools

import numpy as np
import pytest
import warplens

torch = pytest.importorskip("torch")

needs_gpu = pytest.mark.skipif(not warplens.has_gpu(), reason="there is no GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
OPTIONS = list(
    itertools.product(
        ("nearest", "bilinear", "bicubic"), ("zeros", "border", "reflection"), (False, True)
    )
)


def noise(*shape, device):
    return (torch.rand(shape, generator=torch.Generator().manual_seed(1)) * 2 - 1).to(device)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("options", OPTIONS)
def test_agrees_with_grid_sample(device, options):
    image, grid = noise(2, 3, 17, 23, device=device), noise(2, 11, 13, 2, device=device) * 1.5
    ours = warplens.grid_sample(image, grid, *options)
    assert ours.device == image.device
    theirs = torch.nn.functional.grid_sample(image, grid, *options)
    assert (ours - theirs).abs().max() <= 2e-6 + 3e-7 * 23 * 1.5


@pytest.mark.parametrize("device", DEVICES)
def test_views_other_types_and_the_other_calls(device):
    image = noise(20, 30, 3, device=device).permute(2, 0, 1)[:, 2:, ::2]
    assert warplens.warp_affine(image, torch.eye(3, device=device)).equal(image)
    for typed in (image, image.half(), (image * 99 + 99).byte()):
        tiles, boxes = warplens.slice_image(typed, 8)
        assert tiles.equal(torch.stack([typed[:, y0:y1, x0:x1] for x0, y0, x1, y1 in boxes]))
    other = image.clone()
    other[1, 2, 3] += 0.5
    heatmap = image.new_empty(18, 15)
    for backend in ("auto", "reference"):
        found = warplens.diff(image, other, out=heatmap.zero_(), backend=backend)
        assert found.worst == {"x": 3, "y": 2, "channel": 1, "item": 0}
        assert heatmap.nonzero().tolist() == [[2, 3]]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", ["bool", "int8", "bfloat16", "float16", "int64", "float64"])
def test_nearest_keeps_the_type_and_every_bit(device, dtype):
    values = noise(3, 20, 30, device=device).double() * (2**60 if dtype == "int64" else 99) / 0.9
    image = values.to(getattr(torch, dtype))[:, :, ::2]
    moved = warplens.warp_affine(image, [[1, 0, 2], [0, 1, 0]], mode="nearest", fill=1)
    assert moved.dtype == image.dtype and moved.device == image.device
    assert moved[:, :, 2:].equal(image[:, :, :-2]) and (moved[:, :, :2] == 1).all()


@pytest.mark.parametrize("device", DEVICES)
def test_a_diff_follows_the_types_and_ignores_nodata(device):
    image = noise(3, 200, 300, device=device)
    for dtype in (torch.float16, torch.bfloat16):
        assert warplens.diff(image, image.to(dtype))
        assert not warplens.diff(image, (image * 1.05).to(dtype))
    image[0, 0, 0] = -3e38
    assert warplens.diff(image, image / 3 * 3)
    assert not warplens.diff(image, image + 1e-3)
    levels = image.abs().clamp(max=1) * 255
    assert warplens.diff(levels, levels.round().byte())
    assert warplens.diff(levels, levels.byte()).bias["size"] == pytest.approx(-0.5, abs=0.02)


def test_a_batch_that_was_never_permuted_needs_a_layout():
    with pytest.raises(ValueError, match="layout"):
        warplens.warp_affine(torch.zeros(8, 16, 16, 3), np.eye(3))
    assert warplens.warp_affine(torch.zeros(2, 64, 64, 32), np.eye(3), 5).shape == (2, 64, 5, 5)


def test_a_gradient_is_never_lost_in_silence():
    image = torch.ones(4, 4, requires_grad=True)
    with pytest.raises(ValueError, match="no gradients"):
        warplens.warp_affine(image, np.eye(3))
    with torch.no_grad():
        assert warplens.warp_affine(image, np.eye(3)).sum() == 16
    with pytest.raises(ValueError, match="matrix: Warplens has no gradients"):
        warplens.warp_affine(torch.ones(4, 4), torch.eye(3, requires_grad=True))
    saved = torch.ones(4, 4)
    loss = (saved * image).sum()
    warplens.warp_affine(torch.zeros(4, 4), np.eye(3), out=saved)
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


@needs_gpu
def test_nothing_is_copied_and_the_current_stream_is_followed():
    image, grid = torch.zeros(1, 3, 64, 64, device="cuda"), torch.zeros(1, 8, 8, 2, device="cuda")
    out = warplens.grid_sample(image, grid)
    image.fill_(0)
    torch.cuda.synchronize()
    allocations = torch.cuda.memory_stats()["allocation.all.allocated"]
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        image.fill_(5)
        assert warplens.grid_sample(image, grid, out=out) is out
        assert not stream.query()
        assert torch.cuda.memory_stats()["allocation.all.allocated"] == allocations
        assert (out == 5).all()


@needs_gpu
def test_a_torch_graph_captures_a_call():
    image = torch.zeros(3, 32, 32, device="cuda")
    warplens.warp_affine(image, np.eye(3))
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        result = warplens.warp_affine(image, np.eye(3))
    image.fill_(3)
    graph.replay()
    assert (result == 3).all()


@needs_gpu
def test_cupy_on_its_own_stream():
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        image = cupy.arange(20 * 30 * 3, dtype="float32").reshape(20, 30, 3)
        result = warplens.warp_affine(image[::-1], [[1, 0, 0], [0, -1, 19]])
        assert isinstance(result, cupy.ndarray)
        assert (result == image).all()
        assert warplens.diff(result, image).max_error == 0
        ids = (image.astype("int64") + 2**60)[::-1, ::2]
        assert (warplens.warp_affine(ids, np.eye(3), mode="nearest") == ids).all()
        with pytest.raises(ValueError, match="own stream"):
            warplens.diff(result, torch.from_dlpack(image))


@needs_gpu
def test_numpy_arrays_go_through_the_gpu_on_request():
    image = np.arange(20 * 30, dtype=np.uint16).reshape(20, 30)
    canvas = np.zeros((20, 40), np.uint16)
    warplens.warp_affine(image, np.eye(3), backend="cuda", out=canvas[:, :30])
    assert np.array_equal(canvas, np.pad(image, ((0, 0), (0, 10))))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
@pytest.mark.parametrize("order", [torch.contiguous_format, torch.channels_last])
def test_features_keep_their_type_and_their_order(device, dtype, order):
    features = noise(2, 16, 17, 23, device=device).to(dtype, memory_format=order)
    grid = noise(2, 30, 40, 2, device=device) * 1.2
    ours = warplens.grid_sample(features, grid)
    assert ours.dtype == dtype
    assert ours.is_contiguous(memory_format=order)
    exact = torch.nn.functional.grid_sample(features.double(), grid.double(), align_corners=False)
    assert (ours - exact).abs().max() <= 2e-5 + torch.finfo(dtype).eps / 4


@pytest.mark.parametrize("device", DEVICES)
def test_a_pipeline_takes_lists_planes_and_matrices(device):
    def both(text, make, **options):
        pipeline = warplens.Pipeline(text)
        moved = {name: value.to(device) for name, value in options.items()}
        ours = pipeline(make(lambda array: array.to(device)), **moved)
        assert ours.device.type == device
        return ours.cpu(), pipeline(make(lambda array: array), backend="reference", **options)

    frames = [
        (noise(*shape, device="cpu") * 127 + 128).byte() for shape in ((60, 90, 3), (70, 40, 3))
    ]
    assert torch.equal(*both("yolo 32x32 | to bfloat16", lambda to: [to(f) for f in frames]))
    luma, chroma = frames[0][..., 0], frames[0][:30, :45, 1:]
    assert torch.equal(
        *both("yuv nv12 | clip 16", lambda to: warplens.Planes(to(luma), to(chroma)))
    )
    shifts = torch.tensor([[[1, 0, -x], [0, 1, -2 * x]] for x in range(9)], dtype=torch.float32)
    crops, expected = both("warp size=8x8", lambda to: to(frames[0]), matrices=shifts)
    assert torch.equal(crops, expected)
    assert torch.equal(crops[3], frames[0][6:14, 3:11])


@needs_gpu
def test_a_pipeline_uploads_host_frames_and_is_captured():
    pipeline = warplens.Pipeline("yolo 64x64 | to float16")
    frames = (noise(3, 700, 600, 3, device="cpu") * 127 + 128).byte()
    expected = pipeline(frames)
    out = torch.empty_like(expected, device="cuda")
    for given in (frames, frames.pin_memory(), list(frames.numpy())):
        assert torch.equal(pipeline(given, out=out.zero_()).cpu(), expected)
    assert torch.equal(pipeline(frames, backend="cuda"), expected)

    on_device, graph = torch.zeros_like(frames, device="cuda"), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = pipeline(list(on_device))
    on_device.copy_(frames)
    graph.replay()
    assert torch.equal(out.cpu(), expected)
