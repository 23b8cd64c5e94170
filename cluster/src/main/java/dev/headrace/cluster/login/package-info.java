/** Who may log in: the users and their salted credentials. No password is ever stored or sent between nodes. */
@NullMarked
package dev.headrace.cluster.login;

import org.jspecify.annotations.NullMarked;
