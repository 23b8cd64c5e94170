package dev.headrace.coordinator.consumer;

import dev.headrace.coordinator.assign.PartitionSet;
import dev.headrace.coordinator.classic.ClassicGroup;
import dev.headrace.coordinator.classic.ClassicImage;
import dev.headrace.coordinator.classic.ConsumerBytes;
import dev.headrace.coordinator.classic.MemberProfile;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Held;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Profile;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.State;
import dev.headrace.coordinator.consumer.ConsumerGroupRecord.Target;
import dev.headrace.coordinator.group.GroupHost;
import dev.headrace.coordinator.group.GroupSettings;
import dev.headrace.coordinator.group.WireText;
import dev.headrace.protocol.PartitionId;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.ConsumerProtocolAssignment;
import org.apache.kafka.common.message.ConsumerProtocolSubscription;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.utils.Bytes;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a classic group with members into a server-assigned one, in which they go on with what they have. */
final class Upgrade {
    private static final Logger LOG = LoggerFactory.getLogger(Upgrade.class);

    private final GroupHost host;
    private final ClassicGroup group;
    private final ClassicImage image;
    private final String groupId;
    private final int epoch;
    private final Map<String, Set<PartitionId>> assigned = new HashMap<>();
    private final Set<PartitionId> taken = new HashSet<>();

    Upgrade(ClassicGroup group, GroupHost host) {
        this.host = host;
        this.group = group;
        this.image = group.image();
        this.groupId = image.groupId();
        this.epoch = Math.max(Epochs.FIRST, image.generation().id());
    }

    /** Converts the group, or refuses and leaves it as it is. It needs a decision to itself. */
    void run(Beat joiner) {
        checkAllowed(joiner);
        image.members().keySet().forEach(this::readAssignment);
        var records = new ArrayList<>(group.removal());
        records.add(new State(groupId, Epochs.at(epoch, host.effects().wallClockMs())));
        var limits = new Limits(groupId);
        image.members().forEach((memberId, profile) -> {
            ConsumerProtocolSubscription subscription = subscriptionOf(profile);
            Member member = Member.ofClassic(profile, subscription);
            limits.count(memberId, member, 1);
            PartitionSet target = PartitionSet.of(assigned.getOrDefault(memberId, Set.of()));
            records.add(new Profile(groupId, memberId, member));
            records.add(new Target(groupId, memberId, target));
            records.add(new Held(
                    groupId,
                    memberId,
                    new Holding(epoch, epoch, withEpoch(target), withEpoch(givingUp(subscription)))));
        });
        if (!limits.areKept()
                || taken.size() > Limits.MAX_PARTITIONS
                || !host.effects().tryWrite(records)) {
            throw refusal("it is too large. Stop its members first.");
        }
        LOG.info(
                "Group {} turns from classic to server-assigned, with {} members",
                Text.quote(groupId),
                image.members().size());
        host.existing(groupId).resume();
    }

    private void checkAllowed(Beat joiner) {
        GroupSettings.Assigned settings = host.cluster().settings().assigned();
        if (!settings.upgrades()) {
            throw refusal("group.consumer.migration.policy forbids it. Change that, or stop its members first.");
        }
        if (!ConsumerBytes.PROTOCOL_TYPE.equals(image.generation().protocolType())) {
            throw refusal("its members are not consumers. Choose another group id.");
        }
        String instanceId = joiner.request().instanceId();
        boolean replaces = instanceId != null
                && image.members().values().stream().anyMatch(member -> instanceId.equals(member.instanceId()));
        if (image.members().size() + (replaces ? 0 : 1) > settings.maxMembers()) {
            throw new Refusal(
                    Errors.GROUP_MAX_SIZE_REACHED,
                    "The group has no room for another member. Stop one, or raise group.consumer.max.size.");
        }
    }

    private void readAssignment(String memberId) {
        Bytes bytes = image.assignments().get(memberId);
        if (bytes == null || bytes.get().length == 0) {
            return;
        }
        ConsumerProtocolAssignment assignment = ConsumerBytes.assignment(bytes).orElseThrow(this::unreadable);
        Set<PartitionId> partitions = ConsumerBytes.partitionsOf(assignment, host.cluster());
        if ((assignment.userData() != null && assignment.userData().hasRemaining())
                || partitions.stream().anyMatch(taken::contains)) {
            throw refusal(
                    "its assignor sends data of its own or shares partitions. Change to a standard assignor first.");
        }
        taken.addAll(partitions);
        assigned.put(memberId, partitions);
    }

    private ConsumerProtocolSubscription subscriptionOf(MemberProfile profile) {
        return ConsumerBytes.subscription(profile.protocols().get(0).metadata())
                .filter(subscription -> WireText.fits(subscription.rackId())
                        && subscription.topics().stream().allMatch(WireText::fits))
                .orElseThrow(this::unreadable);
    }

    /** Between a cooperative group's two rounds, a partition that moves is in no assignment but may still be read. */
    private Set<PartitionId> givingUp(ConsumerProtocolSubscription subscription) {
        return ConsumerBytes.ownedIn(subscription, host.cluster()).stream()
                .filter(taken::add)
                .collect(Collectors.toSet());
    }

    private Map<PartitionId, Integer> withEpoch(Set<PartitionId> partitions) {
        return partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> epoch));
    }

    private Refusal unreadable() {
        return refusal("its members' subscriptions or assignments cannot be read. Stop them first.");
    }

    private Refusal refusal(String reason) {
        return new Refusal(
                Errors.GROUP_ID_NOT_FOUND,
                "The classic group " + Text.quote(groupId)
                        + " cannot take a member with group.protocol=consumer, because " + reason);
    }
}
