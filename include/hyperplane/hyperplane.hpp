// All of hyperplane that needs only Eigen.
#pragma once

#include <hyperplane/core/error.hpp>
#include <hyperplane/core/random.hpp>
#include <hyperplane/core/types.hpp>
