#pragma once

// Where a model departs from the CF conventions, one file here rewrites its header into CF's
// terms, so that the rest of the catalog knows CF alone. Each looks for its own model's traits, and
// leaves other files as they are. Names of variables and dimensions stay, since users type them.

#include "Core/Catalog/HeaderList.h"

namespace sluice {

/// All of those below that work on one file. Throws InputError or IoError.
void ApplyConventions(FileHeader& file);

/// What CF itself allows in more than one way, or leaves to the NetCDF library.
void NormalizeCf(FileHeader& file);
/// A valid range that the values contradict.
void MendValidRanges(FileHeader& file);

void RewriteAdcirc(FileHeader& file);
void RewriteCmip(FileHeader& file);
void RewriteCylinder(FileHeader& file);
void RewriteEra5(FileHeader& file);
void RewriteFesom(FileHeader& file);
void RewriteFvcom(FileHeader& file);
void RewriteIcon(FileHeader& file);
void RewriteIoapi(FileHeader& file);
void RewriteMitgcm(FileHeader& file);
void RewriteMom(FileHeader& file);
void RewriteMpas(FileHeader& file);
void RewriteNemo(FileHeader& file);
void RewritePop(FileHeader& file);
void RewriteRoms(FileHeader& file);
void RewriteSchism(FileHeader& file);
void RewriteWrf(FileHeader& file);
/// After those: what UGRID leaves open, and CF's own way to give a mesh.
void NormalizeUgrid(FileHeader& file);

/// For the dimension s_rho or s_w.
void AddRomsFormula(FileHeader& file, const std::string& dimension, Index size);

/// Where one process's file lies can depend on the sizes of the others.
void PlaceRomsTiles(HeaderList& files);

// What the rewrites are made of.

/// The size of each of a file's dimensions.
std::map<std::string, Index> DimensionsOf(const FileHeader& file);

/// Says that a dimension is the axis "X", "Y" or "Z". If it has no coordinate, it gets one that
/// counts from `first`: where this file's part of the grid starts. Gives the coordinate, which
/// lasts until the next variable is added.
Variable& SetAxis(FileHeader& file, const std::string& dimension, const char* axis,
                  Index first = 0);

/// Describes a mesh in UGRID's terms, unless the file lacks a variable. `faces`
/// counts from 1. Gives the topology, which lasts until the next variable is added; or null.
Variable* AddTopology(FileHeader& file, const std::string& x, const std::string& y,
                      const std::string& faces, const std::string& faceDimension);

/// Gives the levels of a mesh, if the file has that dimension, the numbers from `first` on as their
/// coordinate. Interfaces lie at halves.
void NumberLevels(FileHeader& file, const std::string& dimension, const char* positive,
                  double first = 1);

/// Sets an attribute of those variables that the file has.
void SetForEach(FileHeader& file, std::initializer_list<const char*> variables,
                const char* attribute, const char* text);

/// Names masks for the variables that have time and a dimension.
void MaskAlong(FileHeader& file, const std::string& dimension, const std::string& masks);

/// Adds names to an attribute that lists variables.
void AppendNames(Variable& variable, const char* attribute, const std::string& names);

/// Says that a variable describes the grid, and is no result of the model.
void MarkAsMetric(Variable& variable);

/// Says that a variable is 0 on land.
void MarkAsSeaMask(Variable& variable);

/// Says that a variable counts the wet levels of each column, from the top.
void MarkAsLevelCount(Variable& variable);

} // namespace sluice
