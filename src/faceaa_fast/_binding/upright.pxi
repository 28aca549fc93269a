from faceaa_fast._binding.upright cimport *


def upright(const uint8_t[::1] samples not None, int width, int height, int stride, int bits=8,
            bint limited_range=False, int rotation=0, bint mirrored=False):
    """A new upright, full-range uint8 image from the bytes of a luma plane."""
    cdef int64_t row_bytes = <int64_t>width * (2 if bits > 8 else 1)
    if width < 1 or height < 1 or stride < row_bytes or (
        samples.shape[0] < <int64_t>(height - 1) * stride + row_bytes
    ):
        raise InputError(
            f"{samples.shape[0]} bytes are no plane of {width}x{height} with stride {stride}"
        )
    cdef faceaa_luma_plane plane = faceaa_luma_plane(
        &samples[0], stride, width, height, bits, limited_range, rotation, mirrored
    )
    array = np.empty((width, height) if rotation % 180 else (height, width), np.uint8)
    cdef uint8_t[:, ::1] pixels = array
    cdef faceaa_image image
    cdef faceaa_status status
    with nogil:
        status = faceaa_upright(&plane, &pixels[0, 0], <size_t>width * height, &image)
    check(status)
    return array


def luma(color):
    """A new grey image from BGR pixels, equal to OpenCV's."""
    cdef faceaa_image source = borrow_image(color, 3), image
    array = np.empty((source.height, source.width), np.uint8)
    cdef uint8_t[:, ::1] pixels = array
    cdef faceaa_status status
    with nogil:
        status = faceaa_luma(&source, &pixels[0, 0], <size_t>source.width * source.height, &image)
    check(status)
    return array
