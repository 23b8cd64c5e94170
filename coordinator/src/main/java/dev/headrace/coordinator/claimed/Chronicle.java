package dev.headrace.coordinator.claimed;

import dev.headrace.coordinator.group.GroupHost;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs changes of members and holders once they are acknowledged, so that a deposed coordinator tells no false story. */
final class Chronicle {
    private static final Logger LOG = LoggerFactory.getLogger(ClaimedGroups.class);

    private Chronicle() {}

    static void tell(GroupHost host, String format, Object... arguments) {
        host.effects().onceAcknowledged(() -> LOG.info(format, arguments));
    }
}
