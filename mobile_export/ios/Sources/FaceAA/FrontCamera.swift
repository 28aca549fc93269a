#if os(iOS)
    import AVFoundation

    /// Gives a guard its ticks, and the front camera's frames, on one worker queue.
    final class FrontCamera: NSObject, AVCaptureVideoDataOutputSampleBufferDelegate, @unchecked Sendable {
        let session = AVCaptureSession()
        private let output = AVCaptureVideoDataOutput()
        private let keeper: Guard
        private let worker = DispatchQueue(label: "faceaa", qos: .userInitiated)
        private let control = DispatchQueue(label: "faceaa.camera") // starting the camera may block
        private let timer: DispatchSourceTimer
        private var wasWanted = false // the main thread's

        init(_ keeper: Guard) {
            self.keeper = keeper
            timer = DispatchSource.makeTimerSource(queue: worker)
            super.init()
            timer.schedule(deadline: .now(), repeating: 0.25)
            timer.setEventHandler { keeper.tick() }
            timer.resume()
        }

        deinit { timer.cancel() }

        /// Call it often, on the main thread. It locks if there is no camera to be had.
        func run(_ isWanted: Bool, _ orientation: AVCaptureVideoOrientation?) {
            guard isWanted || wasWanted else { return }
            let starts = !wasWanted
            wasWanted = isWanted
            control.async { [self] in
                guard isWanted else { return session.stopRunning() }
                guard !session.inputs.isEmpty || connect() else { return keeper.lock("The front camera could not be opened") }
                if let orientation, let connection = output.connection(with: .video), connection.videoOrientation != orientation {
                    connection.videoOrientation = orientation
                }
                if starts { session.startRunning() }
            }
        }

        private func connect() -> Bool {
            guard let front = AVCaptureDevice.default(.builtInWideAngleCamera, for: .video, position: .front),
                let input = try? AVCaptureDeviceInput(device: front), session.canAddInput(input), session.canAddOutput(output)
            else { return false }
            output.videoSettings = [kCVPixelBufferPixelFormatTypeKey as String: kCVPixelFormatType_420YpCbCr8BiPlanarFullRange]
            output.setSampleBufferDelegate(self, queue: worker)
            session.sessionPreset = .vga640x480
            session.addInput(input)
            session.addOutput(output)
            output.connection(with: .video)?.videoOrientation = .portrait
            return true
        }

        func captureOutput(_ output: AVCaptureOutput, didOutput sample: CMSampleBuffer, from connection: AVCaptureConnection) {
            guard let pixels = sample.imageBuffer else { return }
            // The camera's clock stops in sleep, so only the frame's age is taken from it.
            let age = CMClockGetTime(CMClockGetHostTimeClock()).seconds - sample.presentationTimeStamp.seconds
            keeper.look(pixels, time: Runner.now - ((0.0...1.0).contains(age) ? age : 0))
        }
    }
#endif
