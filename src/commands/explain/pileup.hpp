#pragma once

#include "src/commands/explain/findings.hpp"

namespace plait::explain {

/// What the alignments of the kept and the dropped reads show at the site.
Pileup pile_up(const SiteQuery& site, const engine::CallContext& context);

}  // namespace plait::explain
