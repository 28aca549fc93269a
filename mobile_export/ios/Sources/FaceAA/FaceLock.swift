#if os(iOS)
    import AVFoundation
    import Combine
    import LocalAuthentication
    import UIKit

    /// Guards an app with the front camera. Keep one for the whole app, and show what it guards only while
    /// `stage.mode` is `watching`.
    ///
    /// It starts locked, only the device's credential unlocks it, and the camera only locks it. It also locks
    /// as the app leaves the screen.
    @MainActor
    public final class FaceLock: ObservableObject {
        @Published public private(set) var stage = Stage()
        @Published public private(set) var owners: [String] = []
        /// The reason that the system's credential prompt gives.
        public var title = "Unlock"
        /// For a preview layer, which helps while enrolling.
        public var captureSession: AVCaptureSession? { camera?.session }

        private var keeper: Guard?
        private var camera: FrontCamera?

        /// `bundle` is the app's folder `faceaa` by default. `onnxRuntime` is as for `Runner`.
        public init(bundle: URL? = nil, onnxRuntime: UnsafeRawPointer? = nil) {
            do {
                let support = try FileManager.default.url(
                    for: .applicationSupportDirectory, in: .userDomainMask, appropriateFor: nil, create: true)
                let made = try Guard(
                    bundle: bundle ?? Bundle.main.bundleURL.appendingPathComponent("faceaa"),
                    folder: support.appendingPathComponent("faceaa"), onnxRuntime: onnxRuntime)
                keeper = made
                camera = FrontCamera(made)
                owners = made.owners
            } catch {
                stage = Stage(lockedBy: error)
            }
            NotificationCenter.default.addObserver(
                self, selector: #selector(leave), name: UIApplication.didEnterBackgroundNotification, object: nil)
            Task { [weak self] in
                while self != nil {
                    self?.refresh()
                    try? await Task.sleep(nanoseconds: 100_000_000)
                }
            }
        }

        /// Asks for the camera and the credential, and then watches. With no owner yet, it first enrols one.
        public func unlock() { authenticated { $0.unlock() } }

        /// The same, but it enrols `name`: one more owner, or another look of a known one, who with `replace`
        /// starts again.
        public func enrol(_ name: String, replace: Bool = false) { authenticated { $0.enrol(name, replace: replace) } }

        /// Asks for the credential, deletes that owner's template, and locks.
        public func forget(_ name: String) { authenticated { $0.forget(name) } }

        public func lock(_ text: String = "") {
            keeper?.lock(text)
            refresh()
        }

        // In the background there is no camera, so nobody can vouch for whoever comes back.
        @objc private func leave() { if keeper?.stage.mode != .locked { lock() } }

        private func refuse(_ text: String) { if stage.mode == .locked { lock(text) } }

        private func authenticated(_ action: @escaping (Guard) -> Void) {
            guard let keeper else { return }
            Task {
                guard await AVCaptureDevice.requestAccess(for: .video) else {
                    return refuse("Allow the camera in this app's settings")
                }
                do {
                    let context = LAContext()
                    let passed = try await context.evaluatePolicy(.deviceOwnerAuthentication, localizedReason: title)
                    if passed && UIApplication.shared.applicationState != .background { action(keeper) }
                    owners = keeper.owners
                    refresh()
                } catch {
                    refuse(error.localizedDescription)
                }
            }
        }

        private func refresh() {
            guard let keeper else { return }
            let present = keeper.stage
            if present.mode != stage.mode { owners = keeper.owners }
            if present != stage { stage = present }
            let scene = UIApplication.shared.connectedScenes.first { $0.activationState == .foregroundActive }
            let facing = (scene as? UIWindowScene)?.interfaceOrientation ?? .unknown
            // The two kinds of orientation have the same numbers.
            camera?.run(present.mode != .locked, facing == .unknown ? nil : AVCaptureVideoOrientation(rawValue: facing.rawValue))
        }
    }
#endif
