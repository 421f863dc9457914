project('example', 'cuda')

executable('app', 'main.cu', 'scale.cu', cuda_args: ['-rdc=true'])
