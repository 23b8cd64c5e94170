/** The verbs of {@code headrace cluster}. */
@NullMarked
package cluster;

import org.jspecify.annotations.NullMarked;
