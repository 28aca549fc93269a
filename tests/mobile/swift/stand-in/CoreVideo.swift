// A stand-in, on Linux, for what the library uses of Core Video and of Apple's clock.
import Glibc

public let kCVPixelFormatType_420YpCbCr8BiPlanarVideoRange: UInt32 = 0x3432_3076
public let kCVPixelFormatType_420YpCbCr8BiPlanarFullRange: UInt32 = 0x3432_3066
public let kCVReturnSuccess: Int32 = 0

public enum CVPixelBufferLockFlags { case readOnly }

public final class CVPixelBuffer {
    let width: Int, height: Int, format: UInt32
    let samples: UnsafeMutablePointer<UInt8>
    var isLocked = false

    /// A grey picture.
    public init(luma: [UInt8], width: Int, format: UInt32 = kCVPixelFormatType_420YpCbCr8BiPlanarFullRange) {
        (self.width, height, self.format) = (width, luma.count / width, format)
        samples = .allocate(capacity: 2 * luma.count)
        samples.initialize(repeating: 128, count: 2 * luma.count)
        samples.update(from: luma, count: luma.count)
    }

    deinit { samples.deallocate() }
}

public func CVPixelBufferGetPixelFormatType(_ pixels: CVPixelBuffer) -> UInt32 { pixels.format }
public func CVPixelBufferGetBytesPerRowOfPlane(_ pixels: CVPixelBuffer, _ plane: Int) -> Int { pixels.width }
public func CVPixelBufferGetWidthOfPlane(_ pixels: CVPixelBuffer, _ plane: Int) -> Int { pixels.width >> plane }
public func CVPixelBufferGetHeightOfPlane(_ pixels: CVPixelBuffer, _ plane: Int) -> Int { pixels.height >> plane }

public func CVPixelBufferGetBaseAddressOfPlane(_ pixels: CVPixelBuffer, _ plane: Int) -> UnsafeMutableRawPointer? {
    pixels.isLocked ? UnsafeMutableRawPointer(pixels.samples + plane * pixels.width * pixels.height) : nil
}

public func CVPixelBufferLockBaseAddress(_ pixels: CVPixelBuffer, _ flags: CVPixelBufferLockFlags) -> Int32 {
    pixels.isLocked = true
    return kCVReturnSuccess
}

public func CVPixelBufferUnlockBaseAddress(_ pixels: CVPixelBuffer, _ flags: CVPixelBufferLockFlags) { pixels.isLocked = false }

public func clock_gettime_nsec_np(_ clock: clockid_t) -> UInt64 {
    var now = timespec()
    clock_gettime(clock, &now)
    return UInt64(now.tv_sec) * 1_000_000_000 + UInt64(now.tv_nsec)
}
