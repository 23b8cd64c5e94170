/** The verbs of {@code headrace flow}, and how rules are typed and shown. */
@NullMarked
package dev.headrace.cli.flow;

import org.jspecify.annotations.NullMarked;
