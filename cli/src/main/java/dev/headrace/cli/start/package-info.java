/** {@code headrace start}: gathers options from the command line, the environment and a file, and runs a node. */
@NullMarked
package dev.headrace.cli.start;

import org.jspecify.annotations.NullMarked;
