// Between Swift's values and C's.
import CFaceAA
import CoreVideo

/// Of a C array of characters, which Swift sees as a tuple.
func string<Characters>(of characters: Characters) -> String {
    withUnsafeBytes(of: characters) { String(decoding: $0.prefix { $0 != 0 }, as: UTF8.self) }
}

func check(_ status: faceaa_status) throws {
    if status != FACEAA_OK { throw FaceAAError(status) }
}

func explained(_ call: (UnsafeMutablePointer<faceaa_problem>) -> faceaa_status) throws {
    var problem = faceaa_problem()
    let status = call(&problem)
    if status == FACEAA_OK { return }
    throw FaceAAError(status, string(of: problem.text))
}

/// Any other format gives a frame with no pixels, which the runner refuses.
func withFrame<Result>(
    _ pixels: CVPixelBuffer, _ rotation: Int32, _ mirrored: Bool,
    _ call: (UnsafePointer<faceaa_camera_frame>) -> Result
) -> Result {
    var frame = faceaa_camera_frame()
    let format = CVPixelBufferGetPixelFormatType(pixels)
    let limited = format == kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange
    guard limited || format == kCVPixelFormatType_420YpCbCr8BiPlanarFullRange,
        CVPixelBufferLockBaseAddress(pixels, .readOnly) == kCVReturnSuccess
    else { return call(&frame) }
    defer { CVPixelBufferUnlockBaseAddress(pixels, .readOnly) }
    frame.luma = faceaa_luma_plane(
        samples: UnsafeRawPointer(CVPixelBufferGetBaseAddressOfPlane(pixels, 0)),
        stride: CVPixelBufferGetBytesPerRowOfPlane(pixels, 0),
        width: Int32(CVPixelBufferGetWidthOfPlane(pixels, 0)), height: Int32(CVPixelBufferGetHeightOfPlane(pixels, 0)),
        bits: 8, limited_range: limited ? 1 : 0, rotation: rotation, mirrored: mirrored ? 1 : 0)
    frame.cb = UnsafeRawPointer(CVPixelBufferGetBaseAddressOfPlane(pixels, 1))?.assumingMemoryBound(to: UInt8.self)
    frame.cr = frame.cb.map { $0 + 1 }
    frame.chroma_stride = CVPixelBufferGetBytesPerRowOfPlane(pixels, 1)
    frame.chroma_step = 2
    return call(&frame)
}
