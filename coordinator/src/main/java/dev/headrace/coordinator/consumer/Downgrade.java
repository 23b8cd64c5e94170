package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.classic.ClassicImage;
import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.coordinator.classic.Generation;
import dev.headrace.coordinator.classic.MemberProfile;
import dev.headrace.coordinator.classic.Phase;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.coordinator.records.GroupRecord;
import dev.headrace.protocol.Text;
import java.util.LinkedHashMap;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gives a group back to its classic members when no others are left. A classic group has one generation for all, so
 * this waits until they share an epoch and none is giving up partitions. Otherwise some would be fenced, and lose their
 * last commits. Meanwhile the group works as it is.
 */
final class Downgrade {
    private static final Logger LOG = LoggerFactory.getLogger(Downgrade.class);

    private final Roster roster;
    private final Membership membership;
    private final GroupHost host;
    private boolean posted;

    Downgrade(Roster roster, Membership membership, GroupHost host) {
        this.roster = roster;
        this.membership = membership;
        this.host = host;
    }

    /** Converts the group if it is ready, in a decision of its own. */
    void consider() {
        if (!posted && isWanted()) {
            posted = true;
            host.effects().post(this::attempt);
        }
    }

    private boolean isWanted() {
        GroupSettings settings = host.cluster().settings();
        return roster.hasOnlyClassicMembers()
                && settings.assigned().downgrades()
                && roster.members().size() <= settings.membership().maxMembers();
    }

    private void attempt() {
        posted = false;
        if (!isWanted() || !membership.isQuiet()) {
            return;
        }
        int epoch = roster.holding(roster.members().firstKey()).epoch();
        if (epoch < Epochs.FIRST
                || roster.members().keySet().stream()
                        .map(roster::holding)
                        .anyMatch(each -> each.epoch() != epoch || each.isRevoking())) {
            return;
        }
        ClassicImage image = image(epoch);
        List<GroupRecord> records = roster.removal();
        records.addAll(image.records());
        if (image.fits() && host.effects().tryWrite(records)) {
            LOG.info(
                    "Group {} turns from server-assigned to classic, with {} members",
                    Text.quote(image.groupId()),
                    image.members().size());
            host.existing(image.groupId()).resume();
        }
    }

    /** It starts with a rebalance, as no member knows that it leads, and only a leader watches for new partitions. */
    private ClassicImage image(int epoch) {
        var members = new LinkedHashMap<String, MemberProfile>();
        var assignments = new LinkedHashMap<String, Bytes>();
        roster.members().forEach((memberId, member) -> {
            Member.Classic classic = member.asClassic();
            members.put(
                    memberId,
                    new MemberProfile(
                            member.instanceId(),
                            member.client(),
                            classic.sessionTimeoutMs(),
                            member.rebalanceTimeoutMs(),
                            classic.protocols()));
            assignments.put(memberId, Replies.classicAssignment(member, roster.holding(memberId), host.cluster()));
        });
        String firstId = roster.members().firstKey();
        String protocol = ClassicMembers.commonProtocol(
                        roster, roster.member(firstId).asClassic().protocols())
                .orElseThrow();
        var generation = new Generation(
                epoch, Phase.JOINING, host.effects().wallClockMs(), ConsumerBytes.PROTOCOL_TYPE, protocol, firstId);
        return new ClassicImage(roster.groupId(), generation, members, assignments);
    }
}
