# An import with 512 MB of real memory, in a qemu guest, where thrashing would show as disk traffic.
# It runs if KERNEL names an x86-64 kernel with NVMe and ext4 built in, such as Debian's cloud one.
# It needs qemu-system-x86, busybox-static and cpio.
# shellcheck disable=SC2154 # run sets the build

make_initrd() {
    local tool=$build/bin/hprof-import
    rm -rf guest
    mkdir -p guest/{bin,dev,proc,sys,work}
    cp "$(command -v busybox)" "$tool" guest/bin
    ldd "$tool" | grep -o '/[^ ]*' | xargs cp -L --parents -t guest
    cat >guest/init <<'EOF'
#!/bin/busybox sh
/bin/busybox --install /bin
mount -t devtmpfs dev /dev && mount -t proc proc /proc && mount -t sysfs sys /sys
until [ -b /dev/nvme0n1 ]; do sleep 1; done
mount -t ext4 -o noinit_itable /dev/nvme0n1 /work && cd /work && hprof-import --stats shop.hprof &&
    sync && echo "traffic $(cat /sys/block/nvme0n1/stat)"
poweroff -f
EOF
    chmod +x guest/init
    (cd guest && find . | cpio --quiet -o -H newc) >guest.cpio
}

make_disk() {
    rm -rf guest guest.img
    mkdir guest
    ln -L shop.hprof guest
    /sbin/mke2fs -q -t ext4 -d guest guest.img 6G >/dev/null
}

if [[ ${KERNEL:-} ]]; then
    make_dump shop.hprof ShopHeap 500000
    heading "ShopHeap 500000 in a guest with 512 MB and no swap"
    make_initrd
    make_disk
    qemu-system-x86_64 -m 512 -cpu max -nographic -no-reboot -nic none -kernel "$KERNEL" \
        -initrd guest.cpio -append 'console=ttyS0 quiet panic=-1' \
        -drive file=guest.img,format=raw,if=none,id=disk,cache=unsafe \
        -device nvme,drive=disk,serial=1 </dev/null >guest.txt
    read -ra traffic < <(grep -ao 'traffic .*' guest.txt) || { cat guest.txt >&2 && false; }
    target "read against the dump" "${traffic[3]} * 512 / $(size_of shop.hprof)" times '<=' 4
    target "written against the dump" "${traffic[7]} * 512 / $(size_of shop.hprof)" times '<=' 4
    rm -rf guest guest.img guest.cpio
fi
