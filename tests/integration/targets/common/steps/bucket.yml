---
- name: Make the bucket, which a real organization already has
  ansible.builtin.uri:
    url: "{{ sandbox_url }}/{{ bucket }}"
    method: PUT
    use_proxy: false
    use_netrc: false
  when: in_sandbox
