// A whole iOS app. docs/phones.md says what its Xcode project needs.
import FaceAA
import SwiftUI

@main
struct LockedApp: App {
    @StateObject private var lock = FaceLock()

    var body: some Scene {
        WindowGroup { Screen(lock: lock) }
    }
}

struct Screen: View {
    @ObservedObject var lock: FaceLock
    @Environment(\.scenePhase) private var phase
    @State private var name = "owner"

    var body: some View {
        VStack(spacing: 16) {
            if lock.stage.mode == .watching && phase == .active { // so that the app switcher shows nothing
                Text("The private content")
                if let owner = lock.stage.owner { Text("Hello, \(owner)") }
                if lock.stage.guest { Text("You are not recognised. Add a look.") }
                ForEach(lock.stage.advice.texts, id: \.self) { Text($0) }
            }
            Text(lock.stage.text) // the cause of a lock, the pose to take, or the warning before a lock
            if lock.stage.mode == .locked {
                Button("Unlock") { lock.unlock() }
                Text("Owners: \(lock.owners.joined(separator: ", "))")
            }
            TextField("Name", text: $name).multilineTextAlignment(.center)
            Button("Add this owner, or a look") { lock.enrol(name) }
            Button("Enrol again") { lock.enrol(name, replace: true) }
            Button("Forget") { lock.forget(name) }
        }
        .padding()
    }
}
