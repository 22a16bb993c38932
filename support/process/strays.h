// Finds and ends the processes that leave their command's session, as a daemon does with setsid.
#pragma once

#include <functional>
#include <sys/types.h>

namespace mixtune {

/// Calls `spawn`, and counts the child that it returns as a running command. From the first call on, mixtune adopts
/// every process below it whose parent ends.
pid_t start_command(const std::function<pid_t()> &spawn);

/// Collects adopted processes that have ended, as init would have.
void reap_strays();

/// Calls `reap`, which must collect the ended `child`. If no other command is running, it then kills every adopted
/// process. Until then it cannot tell whose they are, and parallel compilers may share a server.
void finish_command(pid_t child, const std::function<void()> &reap);

} // namespace mixtune
