// Every solver is one overload of
//   Report solve(const Settings&, Problem&, Parameters&, Monitor&)
#pragma once

#include <hyperplane/solvers/detail/descent/gradient_descent.hpp>
#include <hyperplane/solvers/detail/exact.hpp>
#include <hyperplane/solvers/detail/sgd/sgd.hpp>
