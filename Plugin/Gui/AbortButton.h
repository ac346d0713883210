#pragma once

class QObject;

namespace sluice {

/// Makes the status bar's Abort button stop Sluice's work on the built-in server, for as long as
/// `owner` lives. ParaView 5 leaves that button off, and handles no clicks during an update.
void EnableAbortButton(QObject* owner);

} // namespace sluice
