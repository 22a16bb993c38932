// Turns a model's edit sites into edits, under one precision vector.
#pragma once

#include "passes/model/resolve.h"
#include "passes/rewrite/edit.h"
#include "passes/rewrite/helpers.h"

#include <map>
#include <set>
#include <span>

namespace mixtune {

/// Edits by the instance of a cloned function that they belong to; under `none`, those that hold for all.
using EditsByInstance = std::map<InstanceId, std::vector<Edit>>;

struct SiteEdits {
  EditsByInstance edits;
  Definitions definitions;
  std::set<FileId> packed_files; ///< Those in which an edit names a type or function of mixtune16.h.
};

/// The edits of every site, except for the names of called clones.
SiteEdits site_edits(const Model &model, std::span<const std::string> sources, const Formats &formats, Switch &names);

/// The format that each typedef and type macro has after the patch.
std::vector<Format> alias_formats(const Model &model, std::span<const std::string> sources, const Formats &formats);

} // namespace mixtune
