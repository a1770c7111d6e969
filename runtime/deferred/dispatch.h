// Taking jobs on, once their schedule lets them: to a lane, or to a thread that may block.
#pragma once

#include "runtime/deferred/job.h"
#include "runtime/process/constructs.h"

namespace ferry::deferred {

// The caller of these holds no schedule's lock.

/// Does what is on \p Then without waiting for a device, and leaves the rest to workers.
void attend(Agenda &Then);
/// Leaves all of it to other threads. The caller may be in the middle of a construct.
void delegate(Agenda &Then);
/// For a worker.
void workOn(Job &Active);
/// For a thread that has nothing to do but wait for some jobs of \p Own. If the host device is to
/// run one and no worker has begun it, runs it here, and returns true.
bool runOnHostDevice(const Schedule &Own, JobFilter Awaited, Agenda &Then);

/// The job whose body this thread is running, until that has said what it wants.
inline constinit thread_local Job *Describing = nullptr;

// A body calls one of these, in place of running its construct.

/// False if the body is to run the region on the host.
bool describeTarget(const Directive &Met, const void *RegionId, const LaunchRequest &Asked,
                    const ItemSource &Items);
void describeData(const Directive &Met, Episode::Kind Which, const ItemSource &Items);
/// The job is to come after the work that is in \p With, and before what is put there later.
void describeJoin(DataEnvironment &Target, SourcePlace Place, plugin::ForeignStream &With);

} // namespace ferry::deferred
