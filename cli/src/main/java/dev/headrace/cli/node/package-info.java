/** The verbs of {@code headrace node}. */
@NullMarked
package node;

import org.jspecify.annotations.NullMarked;
