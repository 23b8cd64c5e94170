/** The benchmark's command line. Scenarios say what is measured, the rig says how, and the report prints it. */
@NullMarked
package dev.headrace.bench;

import org.jspecify.annotations.NullMarked;
