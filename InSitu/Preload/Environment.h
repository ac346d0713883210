#pragma once

// The variables by which `sluice run` tells the preload library what the settings say. The library
// then needs none of Sluice's others, and so none of their HDF5, until an analysis is due.

namespace sluice::preload {

/// The bytes of RAM and of local disk for this rank's queue, and that disk's folder. Not set unless
/// writes are deferred.
constexpr const char* QueueVariable = "SLUICE_RUN_QUEUE";
/// Set if some thread of ours calls MPI.
constexpr const char* ThreadsVariable = "SLUICE_RUN_THREADS";
/// The settings' text and path, and the working folder at the start. Not set unless they ask for an
/// analysis or a summary.
constexpr const char* TextVariable = "SLUICE_RUN_SETTINGS";
constexpr const char* PathVariable = "SLUICE_RUN_CONFIG";
constexpr const char* FolderVariable = "SLUICE_RUN_FOLDER";

} // namespace sluice::preload
