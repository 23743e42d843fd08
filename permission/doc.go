// Package permission is the gate's third layer: it decides which calls need a person's yes, and
// waits for one.
//
// [Manager.Decide] takes these steps in order, and the first that applies ends the call:
//
//  1. A chat user who is neither an admin nor a member is denied.
//  2. Plan mode denies what is not read-only.
//  3. Unless an earlier layer asked for a person, the [Mode] or an earlier answer may allow it.
//  4. A caller with a prompt of its own is told to ask.
//  5. The request becomes [Pending], until the first answer, its deadline or the caller's leaving.
//
// An operator's terminal or console uses [Manager.Watch] and [Manager.Resolve], which trust their
// caller. A chat uses a [Messenger], [Manager.Reply] and [Manager.Press], which check [Roles].
package permission
