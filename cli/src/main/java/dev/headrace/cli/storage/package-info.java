/** {@code headrace storage}: reads the data directory of a stopped node, and changes nothing in it. */
@NullMarked
package dev.headrace.cli.storage;

import org.jspecify.annotations.NullMarked;
