/** Flow rules: what they say, which are valid, and which of several prevails. Leaders enforce them. */
@NullMarked
package dev.headrace.cluster.flow;

import org.jspecify.annotations.NullMarked;
