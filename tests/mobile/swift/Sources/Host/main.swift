// Host WIDTH HEIGHT FPS, in a folder with a bundle, and raw grey footage of two people and of nobody.
import CoreVideo
import FaceAA
import Foundation

final class Clock: @unchecked Sendable { var time = 0.0 }

let numbers = CommandLine.arguments.dropFirst().map { Int($0)! }
let (width, pixels, fps) = (numbers[0], numbers[0] * numbers[1], numbers[2])
let (bundle, folder) = (URL(fileURLWithPath: "bundle"), URL(fileURLWithPath: "new/owners"))
let clock = Clock()

/// Each call goes on from the last, so that no frame comes twice.
func camera(_ name: String) throws -> (Int) -> [CVPixelBuffer] {
    let content = [UInt8](try Data(contentsOf: URL(fileURLWithPath: name)))
    var start = 0
    return { count in
        (0..<count).map { _ in
            defer { start += pixels }
            return CVPixelBuffer(luma: Array(content[start..<start + pixels]), width: width)
        }
    }
}
let (ann, bob, nobody) = (try camera("ann"), try camera("bob"), try camera("nobody"))

let keeper = try Guard(bundle: bundle, folder: folder) { [clock] in clock.time }

@discardableResult
func play(_ frames: [CVPixelBuffer], fps: Int = fps) -> [Stage] {
    frames.map { frame in
        clock.time += 1 / Double(fps)
        keeper.tick()
        keeper.look(frame, time: clock.time)
        return keeper.stage
    }
}

precondition(play(ann(2)).last == Stage())
keeper.unlock()
let guided = play(ann(73), fps: 2)
precondition(Set(guided.compactMap(\.pose)).count == 5 && guided.allSatisfy { $0.text == $0.pose?.text ?? "" })
precondition(play(ann(3 * fps)).last?.owner == "owner" && keeper.stage.advice.contains(.poses))
precondition(keeper.stage.advice.texts.last!.hasPrefix("Not every pose"))
precondition(play(nobody(11 * fps)).contains { $0.warning == .look && $0.text == Warning.look.text })
precondition(keeper.stage.mode == .locked && keeper.stage.reason == .absent)

keeper.unlock()
precondition(play(bob(4 * fps)).last!.guest)
keeper.enrol("Zoë")
play(bob(73), fps: 2)
precondition(play(bob(3 * fps)).last?.owner == "Zoë" && keeper.owners == ["Zoë", "owner"])
keeper.enrol("../up")
precondition(keeper.stage.mode == .locked && keeper.stage.error != nil)

let runner = try Runner(bundle: bundle)
func watch(_ frames: [CVPixelBuffer]) -> Decision {
    runner.reset()
    return frames.enumerated().map { runner.update($1, time: Double($0) / Double(fps)) }.last!
}
try runner.load(from: folder.appendingPathComponent("owner.faceaa"))
precondition(watch(bob(3 * fps)).reason == .stranger)
try runner.addOwner(Data(contentsOf: folder.appendingPathComponent("Zoë.faceaa")))
precondition(watch(bob(4 * fps)).person == 1 && runner.tick(time: 11).warning == .camera)
precondition(watch([CVPixelBuffer(luma: Array(repeating: 0, count: pixels), width: width, format: 0)]).error != nil)
try runner.beginEnrolment(add: true, insist: true)
try runner.enrol(bob(1)[0], time: 0)
precondition(runner.pose(time: 0) == .straight)
try runner.finishEnrolment()
precondition(runner.pose() == nil)

keeper.forget("Zoë")
precondition(keeper.owners == ["owner"] && keeper.stage == Stage())
print("passed")
