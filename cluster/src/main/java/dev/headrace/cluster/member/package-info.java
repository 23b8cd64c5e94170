/** A node's part in the cluster: it registers, sends heartbeats, forwards commands, and is the controller while it leads the metadata log. */
@NullMarked
package member;

import org.jspecify.annotations.NullMarked;
