# Builds disk.qcow2, vmlinuz and initrd in the current folder, with no need of root.
# $1 lists the packages, and $2 is the mirror, or empty for Debian's own with its security updates.
PATH=$PATH:/usr/sbin:/sbin

# mmdebstrap ignores how this machine's own apt reaches a mirror.
apt-config dump Acquire::http Acquire::https Acquire::Check-Valid-Until Acquire::Check-Date >apt.conf

mmdebstrap --verbose --variant=apt --include="$1" --aptopt=apt.conf --customize-hook='rm -f "$1/etc/apt/apt.conf.d/99mmdebstrap"' \
	--dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
	--dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-include=/usr/share/doc/*/copyright' \
	bookworm root.tar ${2:+"$2"} </dev/null

echo "I: making the disk"
# One fakeroot session, so that owners and set-user-id bits reach the disk.
fakeroot sh -ec 'mkdir root; tar -C root -xf root.tar; rm root.tar; mke2fs -q -t ext4 -d root disk.raw 8G'
qemu-img convert -O qcow2 disk.raw disk.qcow2
cp root/boot/vmlinuz-* vmlinuz

# The modules that mount the disk, numbered in the order in which they must be loaded.
mkdir -p start/modules
cp root/bin/busybox start/
number=10
for module in virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci virtio_blk crc16 mbcache jbd2 crc32c_generic ext4; do
	cp "$(find root/lib/modules/ -name $module.ko)" start/modules/$number.ko
	number=$((number + 1))
done
(cd start && find . | ./busybox cpio -o -H newc -R 0:0 >../initrd)
chmod -R u+rwx root
rm -r root start disk.raw apt.conf
