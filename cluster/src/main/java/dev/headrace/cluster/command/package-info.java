/** The commands that change the metadata. Applying one is a pure function of the image, and is part of the stored format. */
@NullMarked
package dev.headrace.cluster.command;

import org.jspecify.annotations.NullMarked;
