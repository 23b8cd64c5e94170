/** How commands and images are stored. A layout never changes; a new one gets a new tag or version. */
@NullMarked
package dev.headrace.cluster.format;

import org.jspecify.annotations.NullMarked;
