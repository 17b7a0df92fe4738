#include "callers/calls/window_call.hpp"

namespace plait::calls {

void call_windows_on_host(const CallJob& job) {
  Buffer<std::byte> memory(job.workspace_bytes);
  for (u32 index = 0; index < job.windows.size(); ++index) {
    try {
      call_window(SerialLanes(), Workspace({}, memory), job, index);
    } catch (const WorkspaceFull&) {
      job.called[index].is_called = false;
    }
  }
}

}  // namespace plait::calls
