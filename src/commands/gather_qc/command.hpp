#pragma once

namespace CLI {
class App;
}

namespace plait::gather_qc {

/// `plait gather-qc` makes the files of `call --qc` from those of a run's shards.
void add_gather_qc_command(CLI::App& app);

}  // namespace plait::gather_qc
